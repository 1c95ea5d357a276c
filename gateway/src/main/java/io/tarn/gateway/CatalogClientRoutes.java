package io.tarn.gateway;

import io.tarn.common.bus.Nothing;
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
    private record Shown(
            String name,
            List<String> read,
            List<String> write,
            Instant secretMade,
            @Nullable String secret) {
        Shown(CatalogClients.Client client, @Nullable Secret secret) {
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
        api.get(
                "/catalog-clients",
                _ -> clients.all().stream()
                        .map(client -> new Shown(client, null))
                        .toList());
        api.get("/catalog-clients/:name", call -> show(call.name(), null));
        api.put(
                "/catalog-clients/:name",
                call -> show(
                        call.name(),
                        clients.put(call.name(), call.body(CatalogRights.class)).orElse(null)));
        api.post(
                "/catalog-clients/:name/rotate",
                call -> show(call.name(), clients.replaceSecret(call.name()).orElse(null)));
        api.delete("/catalog-clients/:name", call -> {
            if (!clients.revoke(call.name())) {
                throw missing(call.name());
            }
            return Nothing.NOTHING;
        });
    }

    private Shown show(String name, @Nullable Secret secret) {
        return new Shown(clients.named(name).orElseThrow(() -> missing(name)), secret);
    }

    private static TarnException missing(String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "there is no catalog client '%s'. GET /api/v1/catalog-clients lists them.".formatted(name));
    }
}
