package io.tarn.gateway;

import static io.tarn.common.state.Definitions.CONNECTIONS;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ClickHouseConnection;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.definition.KafkaConnection;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.Plan;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.gateway.openapi.AnyOf;
import io.tarn.gateway.openapi.Operation;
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
    private final Map<String, Map<String, Variant>> variantsByCall = new LinkedHashMap<>();
    private final List<Users<?>> users = new ArrayList<>();

    /** @param status who uses it, by kind */
    record Connection(
            String name,

            @AnyOf({ConnectionSpec.class, ConnectionSpec.BuiltIn.class})
            JsonNode definition,

            Map<String, List<String>> status) {}

    /** A call as one type of connection answers it. */
    private record Variant(Operation operation, Function<ApiCall, Object> handler) {}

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
        add(ConnectionSpec.Mysql.TYPE, new MysqlRoutes(services));
        add(ClickHouseConnection.TYPE, new ClickHouseRoutes(services));
        add(IcebergConnection.TYPE, new IcebergRoutes(services.bus(), services.definitions()));
        List.of(S3Connection.TYPE, KafkaConnection.TYPE)
                .forEach(type -> add(type, new LoadSourceRoutes(services, type)));
        usedBy(
                Definitions.JOBS,
                job -> List.of(job.source(), job.destination()),
                job -> Resource.unlessDeleted(services.bus().request(JobEndpoints.RECONCILE, job)));
        usedBy(Definitions.LOADS, LoadSpec::connections, load -> services.bus().request(LoadEndpoints.RECONCILE, load));
        usedBy(Definitions.LAYERS, LayerSpec::catalogsNamed, _ -> Future.succeededFuture());
        api.get("/connections", "Lists the connections, by name.").lists(Connection.class, _ -> list());
        api.get(ONE, "Shows a connection, and who uses it.").returns(Connection.class, call -> describe(call.name()));
        api.put(ONE, "Logs in with a connection, and stores it.")
                .takes(ConnectionSpec.class)
                .returns(
                        Connection.class,
                        call -> writing(call, () -> put(call.name(), call.body(ConnectionSpec.class))));
        api.delete(ONE, "Removes a connection that nothing uses.")
                .does(call -> writing(call, () -> delete(call.name())));
        api.post(ONE + "/plan", Resource.PLAN)
                .takes(ConnectionSpec.class)
                .returns(Plan.class, call -> writing(call, () -> plan(call)));
        variantsByCall.values().forEach(variants -> serve(api, variants));
    }

    /** Serves the connections whose {@code type} has this name. */
    private void add(String type, ConnectionType routes) {
        types.put(type, routes);
        routes.register((method, path, summary) -> new Registration(
                method,
                Api.ROOT + ONE + path,
                summary,
                (operation, handler) -> variantsByCall
                        .computeIfAbsent(method + path, _ -> new TreeMap<>())
                        .put(type, new Variant(operation, handler))));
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

    private void serve(Api api, Map<String, Variant> byType) {
        api.serve(
                byType.values().stream()
                        .map(Variant::operation)
                        .reduce(Operation::or)
                        .orElseThrow(),
                call -> {
                    var type = definitions
                            .connectionType(call.name())
                            .orElseThrow(() -> Resource.missing(CONNECTIONS, call.name()));
                    var variant = byType.get(type);
                    if (variant == null) {
                        throw TarnException.invalid(
                                "the connection '%s' is of type %s. Use this call on one of type %s."
                                        .formatted(call.name(), type, String.join(" or ", byType.keySet())));
                    }
                    return variant.handler().apply(call);
                });
    }

    private <T> T writing(ApiCall call, Supplier<T> write) {
        if (ConnectionSpec.BUILT_IN.containsKey(call.name())) {
            throw TarnException.invalid(
                    "the name '%s' is reserved for Tarn's own connection. Choose another.".formatted(call.name()));
        }
        return locks.holding(CONNECTIONS, call.name(), write);
    }

    private Plan plan(ApiCall call) {
        var spec = definitions.keepingSecrets(call.name(), call.body(ConnectionSpec.class));
        return Resource.plan(definitions.find(CONNECTIONS, call.name()), spec, () -> check(call.name(), spec));
    }

    private void check(String name, ConnectionSpec spec) {
        if (definitions
                .connectionType(name)
                .filter(type -> !type.equals(spec.typeName()))
                .isPresent()) {
            requireUnused(name);
        }
        requireNonNull(types.get(spec.typeName())).logIn(spec);
    }

    private Connection put(String name, ConnectionSpec edit) {
        var spec = definitions.keepingSecrets(name, edit);
        check(name, spec);
        definitions.put(CONNECTIONS, name, spec);
        Future.join(users.stream()
                        .flatMap(kind -> dependants(kind, name).stream().map(kind.reconcile()))
                        .toList())
                .await();
        return describe(name, spec);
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

    private List<Connection> list() {
        return Stream.concat(
                        ConnectionSpec.BUILT_IN.keySet().stream().map(this::describe),
                        definitions.list(CONNECTIONS).stream().map(stored -> describe(stored.name(), stored.spec())))
                .sorted(Comparator.comparing(Connection::name))
                .toList();
    }

    private Connection describe(String name) {
        var definition = Optional.<Object>ofNullable(ConnectionSpec.BUILT_IN.get(name))
                .or(() -> definitions.connection(name))
                .orElseThrow(() -> Resource.missing(CONNECTIONS, name));
        return describe(name, definition);
    }

    private Connection describe(String name, Object definition) {
        return new Connection(name, Json.MAPPER.valueToTree(definition), status(name));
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
