package io.tarn.query.refresh;

import io.tarn.common.definition.LayerSpec;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerStatus.State;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a layer's table stands against its inputs now.
 *
 * @param lag in seconds; null if it has no table
 * @param problem why it waits, or why that could not be found out
 */
record Standing(
        State state,
        SortedMap<String, Long> snapshots,
        @Nullable Double lag,
        List<String> warnings,
        @Nullable TarnException problem) {
    /** @param upstreamLag of the layers that this one reads */
    static Standing of(Layer layer, Target target, Supplier<Inputs> inputs, double upstreamLag) {
        try {
            var mark = target.mark().orElse(null);
            return of(layer, mark, inputs.get(), upstreamLag);
        } catch (TarnException unreachable) {
            return new Standing(State.FAILED, new TreeMap<>(), null, List.of(), unreachable);
        }
    }

    private static Standing of(Layer layer, @Nullable Mark mark, Inputs inputs, double upstreamLag) {
        var state = State.REFRESHING;
        var snapshots = new TreeMap<String, Long>();
        Double lag = null;
        if (mark != null) {
            snapshots.putAll(Mark.snapshots(mark.inputs()));
            boolean same = inputs.haveSameRowsAs(mark);
            var behind = same ? Duration.ZERO : Duration.between(inputs.firstChangeSince(mark), Instant.now());
            lag = Math.max(upstreamLag, behind.toMillis() / 1000.0);
            if (mark.definition().equals(layer.fingerprint())) {
                state = same && upstreamLag == 0 ? State.CURRENT : State.BEHIND;
            }
        }
        var warnings = inputs.hiddenNulls().warnings(layer.spec().kind() == LayerSpec.Kind.GOLD);
        return inputs.missing().isEmpty()
                ? new Standing(state, snapshots, lag, warnings, null)
                : new Standing(
                        State.WAITING,
                        snapshots,
                        lag,
                        warnings,
                        Lake.unknown(inputs.missing().getFirst()));
    }
}
