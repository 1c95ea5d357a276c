package io.tarn.cli.serve;

import static java.util.Objects.requireNonNull;

import io.tarn.catalog.CatalogService;
import io.tarn.cdc.CdcService;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.Gateway;
import io.tarn.query.QueryService;
import io.tarn.writer.WriterService;
import io.vertx.core.Deployable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The services of one Tarn. */
public final class Services {
    private static final List<String> NAMES = List.of("catalog", "writer", "query", "cdc", "gateway");

    private Services() {}

    /** In the order they start. The gateway is last, so that {@code /health} answers only once all can serve. */
    private static List<Deployable> all(ServiceContext context) {
        List<Deployable> services = new ArrayList<>();
        services.add(new CatalogService(context));

        services.add(new WriterService(context));

        services.add(new QueryService(context));

        services.add(new CdcService(context));

        services.add(new Gateway(context));
        requireNonNull(context);
        return services;
    }

    /** Starts each service, and has it stop before those that started earlier. */
    static void deploy(ServiceContext context, Lifetime lifetime) {
        for (Deployable service : all(context)) {
            String deployment = context.vertx().deployVerticle(service).await();
            lifetime.keep(() -> context.vertx().undeploy(deployment).await());
        }
    }

    /** Services in separate processes would need a clustered event bus. */
    public static void requireAll(List<String> wanted) {
        Set<String> names = new HashSet<>();
        wanted.forEach(name -> names.add(name.replaceFirst("-service$", "")));
        String known = String.join(", ", NAMES);
        for (String name : names) {
            if (!NAMES.contains(name)) {
                throw TarnException.invalid("there is no service '%s'. The services are %s.".formatted(name, known));
            }
        }
        if (!names.isEmpty() && names.size() < NAMES.size()) {
            throw TarnException.invalid(
                    "running only some services needs a cluster, which Tarn does not support. Run `tarn serve` to start them all.");
        }
    }
}
