package io.tarn.gateway;

import static io.tarn.common.state.Definitions.CONNECTIONS;
import static java.util.Objects.requireNonNull;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ClickHouseConnection;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.definition.KafkaConnection;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Defines connections, and hands each other call on one to the routes of its type. */
final class ConnectionRoutes {
    private static final String ONE = "/connections/:name";

    private final Definitions definitions;
    private final NameLocks locks;
    private final ServiceContext services;
    private final Map<String, ConnectionType> types = new HashMap<>();
    private final Map<String, Map<String, Function<ApiCall, Object>>> handlersByCall = new HashMap<>();
    private final List<Users<?>> users = new ArrayList<>();

    private record Users<T>(
            Definitions.Kind<T> kind,
            Function<T, Collection<String>> connections,
            Function<String, Future<?>> reconcile) {}

    ConnectionRoutes(ServiceContext services, NameLocks locks) {
        this.services = services;
        this.locks = locks;
        definitions = services.definitions();
    }

    void register(Api api) {
        add(api, ConnectionSpec.Mysql.TYPE, new MysqlRoutes(services));
        add(api, ClickHouseConnection.TYPE, new ClickHouseRoutes(services));
        add(api, IcebergConnection.TYPE, new IcebergRoutes(services.bus(), services.definitions()));
        List.of(S3Connection.TYPE, KafkaConnection.TYPE)
                .forEach(type -> add(api, type, new LoadSourceRoutes(services, type)));
        usedBy(
                Definitions.JOBS,
                job -> List.of(job.source(), job.destination()),
                job -> JobRoutes.unlessDeleted(services.bus().request(JobEndpoints.RECONCILE, job)));
        usedBy(Definitions.LOADS, LoadSpec::connections, load -> services.bus().request(LoadEndpoints.RECONCILE, load));
        usedBy(Definitions.LAYERS, LayerSpec::catalogsNamed, _ -> Future.succeededFuture());
        api.get("/connections", _ -> list());
        api.get(ONE, call -> describe(call.name()));
        api.put(ONE, call -> writing(call, () -> put(call.name(), call.body(ConnectionSpec.class))));
        api.delete(ONE, call -> writing(call, () -> delete(call.name())));
    }

    /** Serves the connections whose {@code type} has this name. */
    private void add(Api api, String type, ConnectionType routes) {
        types.put(type, routes);
        routes.register(new ConnectionType.Calls() {
            @Override
            public void get(String path, Function<ApiCall, Object> handler) {
                handlers("GET", path, api::get).put(type, handler);
            }

            @Override
            public void post(String path, Function<ApiCall, Object> handler) {
                handlers("POST", path, api::post).put(type, handler);
            }
        });
    }

    /**
     * Keeps a connection from being deleted while a resource of this kind names it.
     *
     * @param reconcile makes the resource of that name take up an edit of its connection
     */
    private <T> void usedBy(
            Definitions.Kind<T> kind,
            Function<T, Collection<String>> connections,
            Function<String, Future<?>> reconcile) {
        users.add(new Users<>(kind, connections, reconcile));
    }

    private Map<String, Function<ApiCall, Object>> handlers(
            String method, String path, BiConsumer<String, Function<ApiCall, Object>> route) {
        return handlersByCall.computeIfAbsent(method + path, _ -> {
            var byType = new TreeMap<String, Function<ApiCall, Object>>();
            route.accept(ONE + path, call -> {
                var type = definitions
                        .connectionType(call.name())
                        .orElseThrow(() -> Resource.missing(CONNECTIONS, call.name()));
                var handler = byType.get(type);
                if (handler == null) {
                    throw TarnException.invalid("the connection '%s' is of type %s. Use this call on one of type %s."
                            .formatted(call.name(), type, String.join(" or ", byType.keySet())));
                }
                return handler.apply(call);
            });
            return byType;
        });
    }

    private Object writing(ApiCall call, Supplier<Object> write) {
        if (ConnectionSpec.BUILT_IN.containsKey(call.name())) {
            throw TarnException.invalid(
                    "the name '%s' is reserved for Tarn's own connection. Choose another.".formatted(call.name()));
        }
        return locks.holding(CONNECTIONS, call.name(), write);
    }

    private Resource put(String name, ConnectionSpec edit) {
        if (definitions
                .connectionType(name)
                .filter(type -> !type.equals(edit.typeName()))
                .isPresent()) {
            requireUnused(name);
        }
        var spec = definitions.keepingSecrets(name, edit);
        requireNonNull(types.get(spec.typeName())).logIn(spec);
        definitions.put(CONNECTIONS, name, spec);
        Future.join(users.stream()
                        .flatMap(kind -> dependants(kind, name).stream().map(kind.reconcile()))
                        .toList())
                .await();
        return new Resource(name, spec, status(name));
    }

    private Nothing delete(String name) {
        requireUnused(name);
        if (!definitions.delete(CONNECTIONS, name)) {
            throw Resource.missing(CONNECTIONS, name);
        }
        return Nothing.NOTHING;
    }

    private void requireUnused(String name) {
        status(name).forEach((kinds, names) -> {
            if (!names.isEmpty()) {
                throw new TarnException(
                        ErrorCode.IN_USE,
                        "the connection '%s' is used by these %s: %s. Delete them first."
                                .formatted(name, kinds, String.join(", ", names)));
            }
        });
    }

    private List<Resource> list() {
        return Stream.concat(
                        ConnectionSpec.BUILT_IN.keySet().stream().map(this::describe),
                        definitions.list(CONNECTIONS).stream()
                                .map(stored -> new Resource(stored.name(), stored.spec(), status(stored.name()))))
                .sorted(Comparator.comparing(Resource::name))
                .toList();
    }

    private Resource describe(String name) {
        var definition = Optional.<Object>ofNullable(ConnectionSpec.BUILT_IN.get(name))
                .or(() -> definitions.connection(name))
                .orElseThrow(() -> Resource.missing(CONNECTIONS, name));
        return new Resource(name, definition, status(name));
    }

    /** Who uses the connection, by kind. */
    private Map<String, List<String>> status(String name) {
        var status = new LinkedHashMap<String, List<String>>();
        users.forEach(kind -> status.put(kind.kind().name() + "s", dependants(kind, name)));
        return status;
    }

    private <T> List<String> dependants(Users<T> kind, String name) {
        return definitions.list(kind.kind()).stream()
                .filter(stored -> kind.connections().apply(stored.spec()).contains(name))
                .map(Definitions.Stored::name)
                .toList();
    }
}
