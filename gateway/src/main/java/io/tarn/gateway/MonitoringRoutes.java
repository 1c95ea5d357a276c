package io.tarn.gateway;

import static io.tarn.gateway.alert.AlertSpec.ALERTS;

import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Plan;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.gateway.alert.AlertSpec;
import io.tarn.gateway.alert.Alerts;
import io.tarn.gateway.monitor.History;
import io.tarn.gateway.openapi.Parameter;
import java.util.List;

/** Defines alerts, and shows incidents, a job's history and the log of each job, layer and load. */
final class MonitoringRoutes {
    private static final int MOST_INCIDENTS = 1_000;
    private static final Parameter PERIOD = Parameter.text("period", "How far back, such as 10m. 1h by default.");

    private final Definitions definitions;
    private final Events events;
    private final History history;
    private final Alerts alerts;
    private final NameLocks locks;

    record Alert(String name, AlertSpec definition, Alerts.Status status) {}

    MonitoringRoutes(ServiceContext services, Alerts alerts, NameLocks locks) {
        definitions = services.definitions();
        events = services.events();
        history = new History(services.database());
        this.alerts = alerts;
        this.locks = locks;
    }

    void register(Api api) {
        api.get("/alerts", "Lists the alerts, by name.")
                .lists(
                        Alert.class,
                        _ -> definitions.list(ALERTS).stream()
                                .map(alert -> describe(alert.name(), alert.spec()))
                                .toList());
        api.get("/alerts/:name", "Shows an alert, and what it has not delivered.")
                .returns(
                        Alert.class,
                        call -> describe(call.name(), stored(ALERTS, call).spec()));
        api.put("/alerts/:name", "Stores an alert.")
                .takes(AlertSpec.class)
                .returns(
                        Alert.class,
                        call -> locks.holding(
                                ALERTS,
                                call.name(),
                                () -> describe(call.name(), alerts.put(call.name(), call.body(AlertSpec.class)))));
        api.delete("/alerts/:name", "Removes an alert.")
                .does(call -> locks.holding(ALERTS, call.name(), () -> delete(call.name())));
        api.post("/alerts/:name/plan", Resource.PLAN)
                .takes(AlertSpec.class)
                .returns(
                        Plan.class,
                        call -> Resource.plan(
                                definitions.find(ALERTS, call.name()),
                                alerts.complete(call.name(), call.body(AlertSpec.class)),
                                () -> {}));
        api.post("/alerts/:name/test", "Sends a test, and fails unless it is delivered.")
                .does(call -> alerts.test(call.name(), stored(ALERTS, call).spec()));
        api.get("/incidents", "Lists incidents: the open ones, and then the newest.")
                .listsFirst(Alerts.Incident.class, MOST_INCIDENTS, (_, count) -> alerts.incidents(count));
        api.get("/jobs/:name/history", "Lists a job's rates and lag over time.")
                .with(PERIOD)
                .lists(
                        History.Point.class,
                        call -> history.of(
                                stored(Definitions.JOBS, call).name(),
                                Interval.parse(call.query(PERIOD).orElse("1h")).duration()));
        for (var kind : List.of(Definitions.JOBS, Definitions.LAYERS, Definitions.LOADS)) {
            api.get(
                            "/%ss/:name/logs".formatted(kind.name()),
                            "Lists what a %s has logged, newest first.".formatted(kind.name()))
                    .listsFirst(Events.Event.class, Events.KEPT, (call, count) -> {
                        var unit = new Unit(kind.name(), stored(kind, call).name());
                        return events.recent(Events.logOf(unit.toString()), count);
                    });
        }
    }

    private Nothing delete(String name) {
        if (!alerts.delete(name)) {
            throw Resource.missing(ALERTS, name);
        }
        return Nothing.NOTHING;
    }

    private Alert describe(String name, AlertSpec alert) {
        return new Alert(name, alert, alerts.status(name, alert));
    }

    private <T> Definitions.Stored<T> stored(Definitions.Kind<T> kind, ApiCall call) {
        return definitions.find(kind, call.name()).orElseThrow(() -> Resource.missing(kind, call.name()));
    }
}
