package io.tarn.gateway.monitor;

import io.tarn.common.service.Readings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import java.time.Duration;
import java.util.List;

/** Keeps the jobs' history, and gives the metrics that describe the whole of Tarn rather than one process. */
public final class Monitor {
    private static final Duration VALID_FOR = Duration.ofMillis(500);

    private Monitor() {}

    public static void start(ServiceContext services, Rounds rounds) {
        var conditions = new Conditions(services);
        var history = new History(services.database());
        Readings.onScrape(services.metrics(), VALID_FOR, new Dependencies(services)::read);
        Readings.onScrape(services.metrics(), VALID_FOR, readings -> StatusMetrics.read(conditions.all(), readings));
        rounds.every(
                History.EVERY, "history", List.of(Definitions.JOBS), round -> history.add(round, conditions.jobs()));
        rounds.every(
                Duration.ofMinutes(5),
                "thinning",
                List.of(Definitions.JOBS, Definitions.LAYERS, Definitions.LOADS),
                history::thin);
    }
}
