package io.tarn.gateway;

import static io.tarn.common.state.Definitions.LAYERS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.definition.Plan;
import io.tarn.common.job.HeldTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.ClickHouseEndpoints;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Definitions.Stored;
import io.tarn.gateway.openapi.Operation.Form;
import io.tarn.gateway.openapi.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Defines and steers layers. Each change is stored first, and query-service is then told to look again. */
final class LayerRoutes {
    /** Layers are checked against each other, so all share one lock. */
    private static final String GRAPH = "";

    private static final String ONE = "/layers/:name";
    private static final Parameter DROP = Parameter.flag("drop", "The same as purge.");
    private static final Parameter FULL = Parameter.flag("full", "Rebuilds it, even if less would do.");
    private static final Parameter BY =
            Parameter.text("by", "Dimensions, with commas between them. None gives the total.");

    private final Bus bus;
    private final Definitions definitions;
    private final NameLocks locks;

    record Layer(String name, LayerSpec definition, LayerStatus status) {}

    LayerRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        this.locks = locks;
    }

    void register(Api api) {
        api.get("/layers", "Lists the layers, by name.")
                .lists(
                        Layer.class,
                        _ -> definitions.list(LAYERS).stream()
                                .flatMap(this::describeUnlessDeleted)
                                .toList());
        api.get(ONE, "Shows a layer's definition and status.").returns(Layer.class, call -> describe(layer(call)));
        api.put(ONE, "Checks and stores a layer, and starts it.")
                .takes(LayerSpec.class)
                .returns(Layer.class, call -> locks.holding(LAYERS, call.name(), () -> put(call)));
        api.delete(ONE, "Stops and removes a layer that no other reads.")
                .with(Resource.PURGE, DROP)
                .does(call -> locks.holding(LAYERS, GRAPH, () -> delete(call)));
        api.post(ONE + "/plan", Resource.PLAN).takes(LayerSpec.class).returns(Plan.class, this::plan);
        api.post(ONE + "/pause", "Stops a layer until it is resumed.")
                .returns(LayerStatus.class, call -> steer(call, name -> definitions.pause(LAYERS, name)));
        api.post(ONE + "/resume", "Lets a layer go on.")
                .returns(LayerStatus.class, call -> steer(call, name -> definitions.resume(LAYERS, name)));
        api.post(ONE + "/refresh", "Answers once the layer reflects its inputs as they were at the call.")
                .with(FULL)
                .returns(
                        LayerStatus.class,
                        call -> bus.call(
                                LayerEndpoints.REFRESH, new LayerEndpoints.Refresh(call.name(), call.flag(FULL))));
        api.get(ONE + "/refreshes", "Lists a layer's latest refreshes, newest first.")
                .lists(
                        LayerStatus.Refresh.class,
                        call -> bus.call(LayerEndpoints.REFRESHES, layer(call).name()));
        api.get(ONE + "/rollup", "Gives a gold layer's measures at a coarser grain.")
                .with(BY)
                .answers(Form.ONE, QueryResult.Rows.class, this::rollup);
        api.get(ONE + "/questions", "Lists a gold layer's measures as SQL for raw, silver and gold.")
                .lists(LayerEndpoints.Question.class, call -> bus.call(LayerEndpoints.QUESTIONS, call.name()));
        api.get(ONE + "/data", Resource.DATA).lists(HeldTable.class, call -> tables(call.name()));
        api.post(ONE + "/reset", Resource.RESET)
                .returns(LayerStatus.class, call -> steer(call, _ -> reset(layer(call))));
    }

    private Plan plan(ApiCall call) {
        var spec = call.body(LayerSpec.class);
        return Resource.plan(
                definitions.find(LAYERS, call.name()),
                spec,
                () -> bus.call(LayerEndpoints.CHECK, new LayerEndpoints.Check(call.name(), spec, true)));
    }

    private List<HeldTable> tables(String name) {
        var tables = new ArrayList<>(
                new Holdings(bus).inIceberg(LayerEndpoints.unit(name).toString()));
        for (var gold : bus.call(LayerEndpoints.GOLD_TABLES, name)) {
            var size = bus.call(
                    ClickHouseEndpoints.DESCRIBE, new ClickHouseEndpoints.InTable(ConnectionSpec.CLICKHOUSE, gold));
            tables.add(HeldTable.whole(ConnectionSpec.CLICKHOUSE, gold).sized(size.rows(), size.bytes()));
        }
        if (tables.isEmpty() && definitions.find(LAYERS, name).isEmpty()) {
            throw Resource.missing(LAYERS, name);
        }
        return tables;
    }

    private void reset(Stored<LayerSpec> layer) {
        boolean paused = layer.pausedByHand() || layer.spec().paused();
        Resource.halt(
                definitions, LAYERS, layer.name(), paused, () -> bus.call(LayerEndpoints.RECONCILE, layer.name()));
        bus.call(LayerEndpoints.DROP_TABLE, layer.name());
        if (!paused) {
            definitions.resume(LAYERS, layer.name());
        }
    }

    private Layer put(ApiCall call) {
        var name = call.name();
        var spec = call.body(LayerSpec.class);
        boolean changed = !Resource.isStored(definitions.find(LAYERS, name), spec);
        if (changed) {
            // Other layers need not wait for the slow part of the check.
            bus.call(LayerEndpoints.CHECK, new LayerEndpoints.Check(name, spec, true));
        }
        locks.holding(LAYERS, GRAPH, () -> {
            if (changed) {
                bus.call(LayerEndpoints.CHECK, new LayerEndpoints.Check(name, spec, false));
                definitions.put(LAYERS, name, spec);
            }
            return bus.call(LayerEndpoints.RECONCILE, name);
        });
        return describe(layer(call));
    }

    private Nothing delete(ApiCall call) {
        boolean drop = call.flag(DROP) || call.flag(Resource.PURGE);
        if (!drop || definitions.find(LAYERS, call.name()).isPresent()) {
            undefine(layer(call).name());
        }
        return drop ? bus.call(LayerEndpoints.DROP_TABLE, call.name()) : Nothing.NOTHING;
    }

    private void undefine(String name) {
        var readers = bus.call(LayerEndpoints.READERS, name);
        if (!readers.isEmpty()) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "the layer '%s' is read by the layers %s. Delete those first."
                            .formatted(name, String.join(", ", readers)));
        }
        definitions.delete(LAYERS, name);
        bus.call(LayerEndpoints.RECONCILE, name);
    }

    private LayerStatus steer(ApiCall call, Consumer<String> change) {
        return locks.holding(LAYERS, GRAPH, () -> {
            change.accept(layer(call).name());
            bus.call(LayerEndpoints.RECONCILE, call.name());
            return bus.call(LayerEndpoints.STATUS, call.name());
        });
    }

    private QueryResult rollup(ApiCall call) {
        var by = call.query(BY).stream()
                .flatMap(names -> Arrays.stream(names.split(",")))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        var question = bus.call(LayerEndpoints.ROLLUP, new LayerEndpoints.Rollup(call.name(), by));
        return new QueryResult(bus, SqlRequest.of(question.gold(), SqlRequest.Format.JSON));
    }

    private Layer describe(Stored<LayerSpec> layer) {
        return new Layer(layer.name(), layer.spec(), bus.call(LayerEndpoints.STATUS, layer.name()));
    }

    private Stream<Layer> describeUnlessDeleted(Stored<LayerSpec> layer) {
        return Resource.unlessDeleted(bus.request(LayerEndpoints.STATUS, layer.name()))
                .await()
                .map(status -> new Layer(layer.name(), layer.spec(), status))
                .stream();
    }

    private Stored<LayerSpec> layer(ApiCall call) {
        return definitions.find(LAYERS, call.name()).orElseThrow(() -> Resource.missing(LAYERS, call.name()));
    }
}
