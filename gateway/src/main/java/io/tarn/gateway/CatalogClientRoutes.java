package io.tarn.gateway;

import io.tarn.common.catalog.CatalogClients;
import io.tarn.common.definition.CatalogRights;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes, shows and revokes the named clients of the catalog. */
final class CatalogClientRoutes {
    /** @param secret only in the reply that made it */
    private record CatalogClient(
            String name,
            List<String> read,
            List<String> write,
            Instant secretMade,
            @Nullable String secret) {
        CatalogClient(CatalogClients.Client client, @Nullable Secret secret) {
            this(
                    client.name(),
                    client.rights().read(),
                    client.rights().write(),
                    client.secretMade(),
                    secret == null ? null : secret.clearText());
        }
    }

    private final CatalogClients clients;

    CatalogClientRoutes(ServiceContext services) {
        clients = new CatalogClients(services.database());
    }

    void register(Api api) {
        api.get("/catalog-clients", "Lists the named clients of the Iceberg catalog.")
                .lists(
                        CatalogClient.class,
                        _ -> clients.all().stream()
                                .map(client -> new CatalogClient(client, null))
                                .toList());
        api.get("/catalog-clients/:name", "Shows a client's rights.")
                .returns(CatalogClient.class, call -> show(call.name(), null));
        api.put("/catalog-clients/:name", "Makes a client, whose secret only this reply has, or sets its rights.")
                .takes(CatalogRights.class)
                .returns(
                        CatalogClient.class,
                        call -> show(
                                call.name(),
                                clients.put(call.name(), call.body(CatalogRights.class))
                                        .orElse(null)));
        api.post("/catalog-clients/:name/rotate", "Replaces a client's secret.")
                .returns(
                        CatalogClient.class,
                        call -> show(
                                call.name(), clients.replaceSecret(call.name()).orElse(null)));
        api.delete("/catalog-clients/:name", "Revokes a client.").does(call -> {
            if (!clients.revoke(call.name())) {
                throw missing(call.name());
            }
        });
    }

    private CatalogClient show(String name, @Nullable Secret secret) {
        return new CatalogClient(clients.named(name).orElseThrow(() -> missing(name)), secret);
    }

    private static TarnException missing(String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "there is no catalog client '%s'. GET /api/v1/catalog-clients lists them.".formatted(name));
    }
}
