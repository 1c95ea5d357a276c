package io.tarn.gateway;

import static io.tarn.common.state.Definitions.CONNECTIONS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.StoredJob;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Defines connections, and looks into the servers behind them. */
final class ConnectionRoutes {
    private static final Set<String> RESERVED = Set.of(JobSpec.LAKE, "clickhouse");

    private final Bus bus;
    private final Definitions definitions;
    private final NameLocks locks;

    /** @param jobs those that read from the connection */
    record Status(List<String> jobs) {}

    ConnectionRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        this.locks = locks;
    }

    void register(Api api) {
        api.get(
                "/connections",
                _ -> definitions.list(CONNECTIONS).stream()
                        .map(stored -> describe(stored.name(), stored.spec()))
                        .toList());
        api.get("/connections/:name", call -> describe(call.name(), mysql(call.name())));
        api.put("/connections/:name", call -> writing(call, () -> put(call.name(), call.body(ConnectionSpec.class))));
        api.delete("/connections/:name", call -> writing(call, () -> delete(call.name())));
        api.post("/connections/:name/test", call -> bus.call(SourceEndpoints.TEST, mysql(call.name())));
        api.get("/connections/:name/databases", call -> bus.call(SourceEndpoints.DATABASES, mysql(call.name())));
        api.get(
                "/connections/:name/databases/:database/tables",
                call -> bus.call(
                        SourceEndpoints.TABLES,
                        new SourceEndpoints.Discover(mysql(call.name()), call.path("database"))));
    }

    private Object writing(ApiCall call, Supplier<Object> write) {
        if (RESERVED.contains(call.name())) {
            throw TarnException.invalid(
                    "the name '%s' is reserved for Tarn's own connection. Choose another.".formatted(call.name()));
        }
        return locks.holding(CONNECTIONS, call.name(), write);
    }

    private Resource put(String name, ConnectionSpec edit) {
        var spec = definitions.keepingSecrets(name, edit);
        switch (spec) {
            case ConnectionSpec.Mysql mysql -> bus.call(SourceEndpoints.LOG_IN, mysql);
        }
        definitions.put(CONNECTIONS, name, spec);
        var jobs = dependants(name);
        Future.join(jobs.stream()
                        .map(job -> JobRoutes.unlessDeleted(bus.request(JobEndpoints.RECONCILE, job)))
                        .toList())
                .await();
        return new Resource(name, spec, new Status(jobs));
    }

    private Nothing delete(String name) {
        var jobs = dependants(name);
        if (!jobs.isEmpty()) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "the connection '%s' is used by these jobs: %s. Delete them first."
                            .formatted(name, String.join(", ", jobs)));
        }
        if (!definitions.delete(CONNECTIONS, name)) {
            throw Resource.missing(CONNECTIONS, name);
        }
        return Nothing.NOTHING;
    }

    private Resource describe(String name, ConnectionSpec spec) {
        return new Resource(name, spec, new Status(dependants(name)));
    }

    private List<String> dependants(String name) {
        return definitions.jobs().stream()
                .filter(job -> job.spec().source().equals(name))
                .map(StoredJob::name)
                .toList();
    }

    private ConnectionSpec.Mysql mysql(String name) {
        if (definitions.connection(name).orElse(null) instanceof ConnectionSpec.Mysql mysql) {
            return mysql;
        }
        throw Resource.missing(CONNECTIONS, name);
    }
}
