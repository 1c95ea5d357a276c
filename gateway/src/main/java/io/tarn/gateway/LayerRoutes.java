package io.tarn.gateway;

import static io.tarn.common.state.Definitions.LAYERS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Definitions.Stored;
import java.util.Arrays;
import java.util.function.Consumer;

/** Defines and steers layers. Each change is stored first, and query-service is then told to look again. */
final class LayerRoutes {
    /** Layers are checked against each other, so all share one lock. */
    private static final String GRAPH = "";

    private final Bus bus;
    private final Definitions definitions;
    private final NameLocks locks;

    LayerRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        this.locks = locks;
    }

    void register(Api api) {
        api.get(
                "/layers",
                _ -> definitions.list(LAYERS).stream().map(this::describe).toList());
        api.get("/layers/:name", call -> describe(layer(call)));
        api.put("/layers/:name", call -> locks.holding(LAYERS, call.name(), () -> put(call)));
        api.delete("/layers/:name", call -> locks.holding(LAYERS, GRAPH, () -> delete(call)));
        api.post("/layers/:name/pause", call -> steer(call, name -> definitions.pause(LAYERS, name)));
        api.post("/layers/:name/resume", call -> steer(call, name -> definitions.resume(LAYERS, name)));
        api.post(
                "/layers/:name/refresh",
                call -> bus.call(LayerEndpoints.REFRESH, new LayerEndpoints.Refresh(call.name(), call.flag("full"))));
        api.get(
                "/layers/:name/refreshes",
                call -> bus.call(LayerEndpoints.REFRESHES, layer(call).name()));
        api.get("/layers/:name/rollup", this::rollup);
        api.get("/layers/:name/questions", call -> bus.call(LayerEndpoints.QUESTIONS, call.name()));
    }

    private Resource put(ApiCall call) {
        var name = call.name();
        var spec = call.body(LayerSpec.class);
        boolean changed = definitions
                .find(LAYERS, name)
                .filter(stored -> Json.write(stored.spec()).equals(Json.write(spec)))
                .isEmpty();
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
        boolean drop = call.flag("drop");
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
        var by = call.query("by").stream()
                .flatMap(names -> Arrays.stream(names.split(",")))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        var question = bus.call(LayerEndpoints.ROLLUP, new LayerEndpoints.Rollup(call.name(), by));
        return new QueryResult(bus, SqlRequest.of(question.gold(), SqlRequest.Format.JSON));
    }

    private Resource describe(Stored<LayerSpec> layer) {
        return new Resource(layer.name(), layer.spec(), bus.call(LayerEndpoints.STATUS, layer.name()));
    }

    private Stored<LayerSpec> layer(ApiCall call) {
        return definitions.find(LAYERS, call.name()).orElseThrow(() -> Resource.missing(LAYERS, call.name()));
    }
}
