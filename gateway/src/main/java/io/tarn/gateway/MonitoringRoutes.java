package io.tarn.gateway;

import static io.tarn.gateway.alert.AlertSpec.ALERTS;

import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.Interval;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.gateway.alert.AlertSpec;
import io.tarn.gateway.alert.Alerts;
import io.tarn.gateway.monitor.History;
import java.util.List;

/** Defines alerts, and shows incidents, a job's history and the log of each job, layer and load. */
final class MonitoringRoutes {
    private static final int MOST_INCIDENTS = 1_000;

    private final Definitions definitions;
    private final Events events;
    private final History history;
    private final Alerts alerts;
    private final NameLocks locks;

    MonitoringRoutes(ServiceContext services, Alerts alerts, NameLocks locks) {
        definitions = services.definitions();
        events = services.events();
        history = new History(services.database());
        this.alerts = alerts;
        this.locks = locks;
    }

    void register(Api api) {
        api.get(
                "/alerts",
                _ -> definitions.list(ALERTS).stream()
                        .map(alert -> describe(alert.name(), alert.spec()))
                        .toList());
        api.get(
                "/alerts/:name",
                call -> describe(call.name(), stored(ALERTS, call).spec()));
        api.put(
                "/alerts/:name",
                call -> locks.holding(
                        ALERTS,
                        call.name(),
                        () -> describe(call.name(), alerts.put(call.name(), call.body(AlertSpec.class)))));
        api.delete("/alerts/:name", call -> locks.holding(ALERTS, call.name(), () -> delete(call.name())));
        api.post("/alerts/:name/test", call -> {
            alerts.test(call.name(), stored(ALERTS, call).spec());
            return Nothing.NOTHING;
        });
        api.get("/incidents", call -> alerts.incidents(call.limit(MOST_INCIDENTS)));
        api.get(
                "/jobs/:name/history",
                call -> history.of(
                        stored(Definitions.JOBS, call).name(),
                        Interval.parse(call.query("period").orElse("1h")).duration()));
        for (var kind : List.of(Definitions.JOBS, Definitions.LAYERS, Definitions.LOADS)) {
            api.get("/%ss/:name/logs".formatted(kind.name()), call -> {
                var unit = new Unit(kind.name(), stored(kind, call).name());
                return events.recent(Events.logOf(unit.toString()), call.limit(Events.KEPT));
            });
        }
    }

    private Nothing delete(String name) {
        if (!alerts.delete(name)) {
            throw Resource.missing(ALERTS, name);
        }
        return Nothing.NOTHING;
    }

    private Resource describe(String name, AlertSpec alert) {
        return new Resource(name, alert, alerts.status(name, alert));
    }

    private <T> Definitions.Stored<T> stored(Definitions.Kind<T> kind, ApiCall call) {
        return definitions.find(kind, call.name()).orElseThrow(() -> Resource.missing(kind, call.name()));
    }
}
