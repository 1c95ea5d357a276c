package io.tarn.gateway.monitor;

import io.tarn.common.bus.Unit;
import io.tarn.common.definition.Interval;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.job.JobStatus;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.query.LayerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a job, layer or load is doing, in terms that they share.
 *
 * @param state as its status has it, or {@code unknown} if its service does not answer
 * @param failure why it gets no further
 * @param overdueSeconds its lag beyond what its own intervals explain; 0 while it is meant to rest
 * @param finishedAt its last sync, refresh or run
 * @param status null if its service does not answer
 */
public record Condition(
        Unit unit,
        String state,
        @Nullable String failure,
        @Nullable Double lagSeconds,
        double overdueSeconds,
        @Nullable Instant finishedAt,
        @Nullable Object status) {

    static Condition of(Unit unit, JobSpec spec, JobStatus status) {
        boolean rests = status.state() == JobStatus.State.PAUSED || status.state() == JobStatus.State.IDLE;
        var interval = spec.commitInterval()
                .duration()
                .plus(spec.schedule() == null ? Duration.ZERO : spec.schedule().duration());
        return new Condition(
                unit,
                name(status.state()),
                status.error(),
                status.lagSeconds(),
                rests ? 0 : beyond(status.lagSeconds(), interval),
                status.lastSyncAt(),
                status);
    }

    static Condition of(Unit unit, LayerSpec spec, LayerStatus status) {
        boolean rests =
                status.state() == LayerStatus.State.PAUSED || spec.refresh().equals(LayerSpec.MANUAL);
        var interval = spec.refreshInterval().map(Interval::duration).orElse(Duration.ZERO);
        return new Condition(
                unit,
                name(status.state()),
                status.state() == LayerStatus.State.FAILED ? status.error() : null,
                status.lagSeconds(),
                rests ? 0 : beyond(status.lagSeconds(), interval),
                status.lastRefresh() == null ? null : status.lastRefresh().at(),
                status);
    }

    static Condition of(Unit unit, LoadStatus status) {
        boolean rests = status.state() == LoadStatus.State.PAUSED || status.state() == LoadStatus.State.DONE;
        var run = status.lastRun();
        return new Condition(
                unit,
                name(status.state()),
                status.state() == LoadStatus.State.FAILED ? status.error() : null,
                status.lagSeconds(),
                rests ? 0 : beyond(status.lagSeconds(), Duration.ZERO),
                run == null || run.error() != null ? null : run.windowEnd(),
                status);
    }

    static Condition unknown(Unit unit, String reason) {
        return new Condition(unit, "unknown", reason, null, 0, null, null);
    }

    private static double beyond(@Nullable Double lagSeconds, Duration interval) {
        return lagSeconds == null ? 0 : Math.max(0, lagSeconds - interval.toMillis() / 1e3);
    }

    private static String name(Enum<?> state) {
        return state.name().toLowerCase(Locale.ROOT);
    }
}
