package io.tarn.gateway;

import static io.tarn.common.state.Definitions.LOADS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.Plan;
import io.tarn.common.job.HeldTable;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.load.Preview;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Definitions.Stored;
import io.tarn.common.state.Events;
import io.tarn.gateway.openapi.Operation.Access;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Defines and steers loads. Each change is stored first, and query-service is then told to look again. */
final class LoadRoutes {
    static final int MOST_PREVIEWED = 1_000;
    private static final String ONE = "/loads/:name";

    private final Bus bus;
    private final Definitions definitions;
    private final Events events;
    private final NameLocks locks;

    record Load(String name, LoadSpec definition, LoadStatus status) {}

    LoadRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        events = services.events();
        this.locks = locks;
    }

    void register(Api api) {
        api.get("/loads", "Lists the loads, by name.")
                .lists(
                        Load.class,
                        _ -> definitions.list(LOADS).stream()
                                .flatMap(this::describeUnlessDeleted)
                                .toList());
        api.get(ONE, "Shows a load's definition and status.").returns(Load.class, call -> describe(load(call)));
        api.put(ONE, "Checks and stores a load, and starts it.")
                .takes(LoadSpec.class)
                .returns(Load.class, call -> locks.holding(LOADS, call.name(), () -> put(call)));
        api.delete(ONE, "Stops and removes a load.")
                .with(Resource.PURGE)
                .does(call -> locks.holding(LOADS, call.name(), () -> delete(call)));
        api.post(ONE + "/plan", Resource.PLAN).takes(LoadSpec.class).returns(Plan.class, this::plan);
        api.post(ONE + "/pause", "Stops a load until it is resumed.")
                .returns(LoadStatus.class, call -> steer(call, name -> definitions.pause(LOADS, name)));
        api.post(ONE + "/resume", "Lets a load go on where it stopped.")
                .returns(LoadStatus.class, call -> steer(call, name -> definitions.resume(LOADS, name)));
        api.post(ONE + "/sync", "Answers once the target holds all that the source had at the call.")
                .returns(
                        LoadStatus.class,
                        call -> bus.call(LoadEndpoints.SYNC, load(call).name()));
        api.post(ONE + "/preview", "Shows what the body, or else the stored load, would do with the first records.")
                .access(Access.ADMIN_READ)
                .with(Page.limit(MOST_PREVIEWED))
                .mayTake(LoadSpec.class)
                .returns(Preview.class, this::preview);
        api.get(ONE + "/runs", "Lists a load's runs, newest first.")
                .listsFirst(
                        LoadStatus.Run.class,
                        Events.KEPT,
                        (call, count) -> bus.call(LoadEndpoints.RUNS, first(call, count)));
        api.get(ONE + "/dead-letters", "Lists the records that were set aside, newest first.")
                .listsFirst(
                        Preview.BadRecord.class,
                        Events.KEPT,
                        (call, count) -> bus.call(LoadEndpoints.DEAD_LETTERS, first(call, count)));
        api.post(ONE + "/dead-letters/retry", "Tries each dead letter again.")
                .returns(
                        LoadStatus.class,
                        call -> bus.call(LoadEndpoints.RETRY, load(call).name()));
        api.get(ONE + "/events", "Lists what has happened to a load, newest first.")
                .listsFirst(
                        Events.Event.class,
                        Events.KEPT,
                        (call, count) -> events.recent(
                                LoadEndpoints.unit(load(call).name()).toString(), count));
        api.get(ONE + "/data", Resource.DATA)
                .lists(HeldTable.class, call -> bus.call(LoadEndpoints.TABLES, call.name()));
        api.post(ONE + "/reset", Resource.RESET).returns(LoadStatus.class, call -> steer(call, _ -> reset(load(call))));
    }

    private Plan plan(ApiCall call) {
        var spec = call.body(LoadSpec.class);
        return Resource.plan(definitions.find(LOADS, call.name()), spec, () -> check(call.name(), spec));
    }

    private void check(String name, LoadSpec spec) {
        bus.call(LoadEndpoints.CHECK, new LoadEndpoints.Draft(name, spec, 0));
    }

    private void reset(Stored<LoadSpec> load) {
        purge(load);
        if (!isPaused(load)) {
            definitions.resume(LOADS, load.name());
        }
    }

    private void purge(Stored<LoadSpec> load) {
        // A refusal comes here, while the load still runs.
        bus.call(LoadEndpoints.TABLES, load.name());
        Resource.halt(
                definitions, LOADS, load.name(), isPaused(load), () -> bus.call(LoadEndpoints.RECONCILE, load.name()));
        bus.call(LoadEndpoints.PURGE, load.name());
    }

    private static boolean isPaused(Stored<LoadSpec> load) {
        return load.pausedByHand() || load.spec().paused();
    }

    private Load put(ApiCall call) {
        var name = call.name();
        var spec = call.body(LoadSpec.class);
        if (!Resource.isStored(definitions.find(LOADS, name), spec)) {
            check(name, spec);
            definitions.put(LOADS, name, spec);
        }
        bus.call(LoadEndpoints.RECONCILE, name);
        return describe(load(call));
    }

    private Nothing delete(ApiCall call) {
        if (call.flag(Resource.PURGE)) {
            purge(load(call));
        }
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
        return bus.call(
                LoadEndpoints.PREVIEW, new LoadEndpoints.Draft(call.name(), spec, Page.size(call, MOST_PREVIEWED)));
    }

    private LoadEndpoints.Page first(ApiCall call, int count) {
        return new LoadEndpoints.Page(load(call).name(), count);
    }

    private Load describe(Stored<LoadSpec> load) {
        return new Load(load.name(), load.spec(), bus.call(LoadEndpoints.STATUS, load.name()));
    }

    private Stream<Load> describeUnlessDeleted(Stored<LoadSpec> load) {
        return Resource.unlessDeleted(bus.request(LoadEndpoints.STATUS, load.name()))
                .await()
                .map(status -> new Load(load.name(), load.spec(), status))
                .stream();
    }

    private Stored<LoadSpec> load(ApiCall call) {
        return definitions.find(LOADS, call.name()).orElseThrow(() -> Resource.missing(LOADS, call.name()));
    }
}
