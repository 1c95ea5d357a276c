package io.tarn.cli.serve;

import io.tarn.catalog.CatalogService;
import io.tarn.cdc.CdcService;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.Gateway;
import io.tarn.query.QueryService;
import io.tarn.writer.WriterService;
import io.vertx.core.Deployable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The services that one process runs, in the order they start. */
public record Services(List<String> names) {
    /** The gateway is last, so that {@code /health} answers only once all can serve. */
    public static final Services ALL = new Services(List.of("catalog", "writer", "query", "cdc", "gateway"));

    /** @param wanted as users name them; none for all */
    public static Services named(List<String> wanted) {
        Set<String> names = new HashSet<>();
        wanted.forEach(name -> names.add(name.replaceFirst("-service$", "")));
        for (String name : names) {
            if (!ALL.has(name)) {
                throw TarnException.invalid(
                        "there is no service '%s'. The services are %s.".formatted(name, String.join(", ", ALL.names)));
            }
        }
        return names.isEmpty()
                ? ALL
                : new Services(ALL.names.stream().filter(names::contains).toList());
    }

    boolean has(String name) {
        return names.contains(name);
    }

    /** Starts each service, and has it stop before those that started earlier. */
    void deploy(ServiceContext context, Lifetime lifetime) {
        for (Deployable service :
                names.stream().map(name -> create(name, context)).toList()) {
            String deployment = context.vertx().deployVerticle(service).await();
            lifetime.keep(() -> context.vertx().undeploy(deployment).await());
        }
    }

    private static Deployable create(String name, ServiceContext context) {
        return switch (name) {
            case "catalog" -> new CatalogService(context);
            case "writer" -> new WriterService(context);
            case "query" -> new QueryService(context);
            case "cdc" -> new CdcService(context);
            default -> new Gateway(context);
        };
    }
}
