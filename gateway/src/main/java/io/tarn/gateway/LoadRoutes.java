package io.tarn.gateway;

import static io.tarn.common.state.Definitions.LOADS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.load.Preview;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Definitions.Stored;
import io.tarn.common.state.Events;
import io.vertx.core.http.HttpMethod;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Defines and steers loads. Each change is stored first, and query-service is then told to look again. */
final class LoadRoutes {
    static final int MOST_PREVIEWED = 1_000;

    private final Bus bus;
    private final Definitions definitions;
    private final Events events;
    private final NameLocks locks;

    LoadRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        events = services.events();
        this.locks = locks;
    }

    void register(Api api) {
        api.get(
                "/loads",
                _ -> definitions.list(LOADS).stream()
                        .flatMap(this::describeUnlessDeleted)
                        .toList());
        api.get("/loads/:name", call -> describe(load(call)));
        api.put("/loads/:name", call -> locks.holding(LOADS, call.name(), () -> put(call)));
        api.delete("/loads/:name", call -> locks.holding(LOADS, call.name(), () -> delete(call)));
        api.post("/loads/:name/pause", call -> steer(call, name -> definitions.pause(LOADS, name)));
        api.post("/loads/:name/resume", call -> steer(call, name -> definitions.resume(LOADS, name)));
        api.post(
                "/loads/:name/sync",
                call -> bus.call(LoadEndpoints.SYNC, load(call).name()));
        api.route(HttpMethod.POST, "/loads/:name/preview", Api.Access.ADMIN_READ, this::preview);
        api.get("/loads/:name/runs", call -> bus.call(LoadEndpoints.RUNS, page(call)));
        api.get("/loads/:name/dead-letters", call -> bus.call(LoadEndpoints.DEAD_LETTERS, page(call)));
        api.post(
                "/loads/:name/dead-letters/retry",
                call -> bus.call(LoadEndpoints.RETRY, load(call).name()));
        api.get(
                "/loads/:name/events",
                call -> events.recent(LoadEndpoints.unit(load(call).name()).toString(), call.limit(Events.KEPT)));
    }

    private Resource put(ApiCall call) {
        var name = call.name();
        var spec = call.body(LoadSpec.class);
        if (definitions
                .find(LOADS, name)
                .filter(stored -> Json.write(stored.spec()).equals(Json.write(spec)))
                .isEmpty()) {
            bus.call(LoadEndpoints.CHECK, new LoadEndpoints.Draft(name, spec, 0));
            definitions.put(LOADS, name, spec);
        }
        bus.call(LoadEndpoints.RECONCILE, name);
        return describe(load(call));
    }

    private Nothing delete(ApiCall call) {
        definitions.delete(LOADS, load(call).name());
        return bus.call(LoadEndpoints.RECONCILE, call.name());
    }

    private LoadStatus steer(ApiCall call, Consumer<String> change) {
        return locks.holding(LOADS, call.name(), () -> {
            change.accept(load(call).name());
            bus.call(LoadEndpoints.RECONCILE, call.name());
            return bus.call(LoadEndpoints.STATUS, call.name());
        });
    }

    /** Of the body, which need not be saved, or else of the stored load. */
    private Preview preview(ApiCall call) {
        var spec = call.optionalBody(LoadSpec.class).orElseGet(() -> load(call).spec());
        return bus.call(LoadEndpoints.PREVIEW, new LoadEndpoints.Draft(call.name(), spec, call.limit(MOST_PREVIEWED)));
    }

    private LoadEndpoints.Page page(ApiCall call) {
        return new LoadEndpoints.Page(load(call).name(), call.limit(Events.KEPT));
    }

    private Resource describe(Stored<LoadSpec> load) {
        return new Resource(load.name(), load.spec(), bus.call(LoadEndpoints.STATUS, load.name()));
    }

    private Stream<Resource> describeUnlessDeleted(Stored<LoadSpec> load) {
        try {
            return Stream.of(describe(load));
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.NOT_FOUND) {
                throw failure;
            }
            return Stream.empty();
        }
    }

    private Stored<LoadSpec> load(ApiCall call) {
        return definitions.find(LOADS, call.name()).orElseThrow(() -> Resource.missing(LOADS, call.name()));
    }
}
