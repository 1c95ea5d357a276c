package io.tarn.query.refresh;

import io.micrometer.core.instrument.Timer;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerStatus.Method;
import io.tarn.common.query.LayerStatus.Refresh;
import io.tarn.common.service.Blocking;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Target;
import io.tarn.query.layer.Volatility;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one layer up to its inputs, in the cheapest way that is sure to equal a rebuild. */
final class Refresher {
    /** Why a refresh runs, from the weakest cause to the strongest. */
    enum Cause {
        /** Only a table that is missing, or of an older definition, is built. */
        DEFINED,
        INPUTS_CHANGED,
        /** Also rebuilds a layer whose result changes with time. */
        DUE,
        REBUILD_ASKED
    }

    private static final Logger LOG = LoggerFactory.getLogger(Refresher.class);
    private static final Duration LONGEST_HOLD = Duration.ofDays(7);

    private final Workshop workshop;
    private final Layer layer;
    private final Target target;

    private @Nullable Inputs pinned;

    /** Null until snapshots are held. */
    private @Nullable Map<String, Mark.Input> reflected;

    Refresher(Workshop workshop, Layer layer, Target target) {
        this.workshop = workshop;
        this.layer = layer;
        this.target = target;
    }

    /**
     * @param onStart runs when there turns out to be work
     * @return empty if there was none
     */
    Optional<Refresh> refresh(Cause cause, Runnable onStart) {
        long start = System.nanoTime();
        if (cause == Cause.DEFINED
                && target.mark().filter(this::isOfThisDefinition).isPresent()) {
            return Optional.empty();
        }
        var inputs = workshop.inputs(layer);
        pinned = inputs;
        if (!inputs.missing().isEmpty()) {
            throw Lake.unknown(inputs.missing().getFirst());
        }
        var volatility = Volatility.of(layer, inputs, workshop.functions());
        var old = target.rememberedMark()
                .filter(mark -> !inputs.haveSameRowsAs(mark))
                .or(target::mark)
                .orElse(null);
        boolean built = old != null && isOfThisDefinition(old);
        if (old == null || !built || cause == Cause.REBUILD_ASKED) {
            var reason = old == null ? "it had no table" : built ? "a rebuild was asked for" : "its definition changed";
            onStart.run();
            var done = holding(inputs, old, () -> rebuild(inputs, reason, start));
            if (old == null) {
                workshop.dropFormerTable(layer);
            }
            return done;
        }
        if (!inputs.haveSameRowsAs(old) || (cause == Cause.DUE && volatility.isPresent())) {
            onStart.run();
            return holding(
                    inputs,
                    old,
                    () -> volatility.isPresent()
                            ? rebuild(inputs, volatility.get(), start)
                            : update(inputs, old, start));
        }
        return inputs.marks().equals(old.inputs())
                ? Optional.empty()
                : holding(inputs, old, () -> {
                    target.keep(inputs, old);
                    return Optional.empty();
                });
    }

    /** What the refresh read, if it came to that. */
    @Nullable
    Inputs pinned() {
        return pinned;
    }

    /** Lets all expire but those that the layer reflects. Nobody need wait for this, and a later refresh makes up for a failure. */
    void releaseSnapshots() {
        try {
            if (reflected != null) {
                workshop.holds(layer.name()).keepOnly(Mark.snapshots(reflected).values());
            }
        } catch (TarnException failure) {
            LOG.debug("Layer {} holds on to snapshots that it has left behind", layer.name(), failure);
        }
    }

    private boolean isOfThisDefinition(Mark mark) {
        return mark.definition().equals(layer.fingerprint());
    }

    /** The writer keeps a snapshot that was just pinned, so the work need not wait for the hold. */
    private Optional<Refresh> holding(Inputs inputs, @Nullable Mark old, Supplier<Optional<Refresh>> work) {
        reflected = old == null ? Map.of() : old.inputs();
        var held = Blocking.run(() ->
                workshop.holds(layer.name()).add(Mark.snapshots(inputs.marks()).values(), LONGEST_HOLD));
        try {
            var done = work.get();
            reflected = inputs.marks();
            return done;
        } finally {
            held.await();
        }
    }

    private Optional<Refresh> update(Inputs inputs, Mark old, long start) {
        try {
            long rows = target.update(inputs, old);
            return done(Method.INCREMENTAL, "its SQL lets changes be applied where they fall", rows, start);
        } catch (NeedsRebuild unprovable) {
            return rebuild(inputs, unprovable.reason(), start);
        } catch (TarnException refused) {
            // The difference pairs old rows with new ones, which can fail where the SQL itself would not.
            if (refused.code() != ErrorCode.INVALID_SQL && refused.code() != ErrorCode.TOO_LARGE) {
                throw refused;
            }
            return rebuild(inputs, "its changes could not be applied: " + refused.detail(), start);
        }
    }

    private Optional<Refresh> rebuild(Inputs inputs, String reason, long start) {
        return done(Method.REBUILD, reason, target.rebuild(inputs), start);
    }

    private Optional<Refresh> done(Method method, String reason, long rows, long start) {
        var took = Duration.ofNanos(System.nanoTime() - start);
        Timer.builder("tarn.layer.refresh")
                .tag("method", method.name().toLowerCase(Locale.ROOT))
                .register(workshop.services().metrics())
                .record(took);
        return Optional.of(new Refresh(Instant.now(), method, reason, took.toMillis() / 1000.0, rows));
    }
}
