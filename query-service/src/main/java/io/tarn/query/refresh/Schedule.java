package io.tarn.query.refresh;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.layer.Layer;
import io.tarn.query.refresh.Refresher.Cause;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says when a layer's next refresh runs. All who ask before it starts share it. */
final class Schedule {
    /** An announcement of a commit may be lost. */
    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

    private final Layer layer;
    private Instant nextLook = Instant.EPOCH;
    private Instant nextDue = Instant.EPOCH;
    private Instant restUntil = Instant.EPOCH;
    private @Nullable Turn asked;
    private boolean ended;

    record Turn(Cause cause, Promise<Nothing> outcome) {}

    Schedule(Layer layer) {
        this.layer = layer;
    }

    synchronized Future<Nothing> ask(Cause cause) {
        if (ended) {
            return Future.failedFuture(stopped());
        }
        asked = asked == null
                ? new Turn(cause, Promise.promise())
                : new Turn(Collections.max(List.of(cause, asked.cause())), asked.outcome());
        notifyAll();
        return asked.outcome().future();
    }

    synchronized void noteCommit() {
        nextLook = Instant.EPOCH;
        notifyAll();
    }

    /** Holds back refreshes that nobody asked for. */
    synchronized void rest(Duration length) {
        restUntil = Instant.now().plus(length);
    }

    /** For a refresh that failed. */
    synchronized void repeat() {
        nextLook = Instant.EPOCH;
        nextDue = Instant.EPOCH;
    }

    synchronized Turn awaitTurn() throws InterruptedException {
        while (asked == null && millisToWait() > 0) {
            wait(millisToWait() + 1);
        }
        var now = Instant.now();
        var turn = asked == null ? new Turn(unaskedCause(now), Promise.promise()) : asked;
        asked = null;
        if (turn.cause() == Cause.DUE) {
            layer.spec().refreshInterval().ifPresent(interval -> nextDue = now.plus(interval.duration()));
        }
        nextLook = now.plus(LOOK_EVERY);
        return turn;
    }

    /** Waits this long, unless a turn comes first. */
    synchronized boolean staysQuiet(Duration length) throws InterruptedException {
        long end = System.nanoTime() + length.toNanos();
        while (asked == null && millisToWait() > 0) {
            if (System.nanoTime() - end >= 0) {
                return true;
            }
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        return false;
    }

    synchronized void end() {
        ended = true;
        if (asked != null) {
            asked.outcome().tryFail(stopped());
        }
    }

    TarnException stopped() {
        return new TarnException(
                ErrorCode.CONFLICT,
                "layer '%s' is paused, or was changed meanwhile. Resume it, or ask again.".formatted(layer.name()));
    }

    private Cause unaskedCause(Instant now) {
        if (layer.followsCommits()) {
            return Cause.INPUTS_CHANGED;
        }
        return layer.spec().refreshInterval().isPresent() && !now.isBefore(nextDue) ? Cause.DUE : Cause.DEFINED;
    }

    private long millisToWait() {
        var next = layer.spec().refreshInterval().isPresent() && nextDue.isBefore(nextLook) ? nextDue : nextLook;
        return Math.max(
                0,
                Duration.between(Instant.now(), next.isBefore(restUntil) ? restUntil : next)
                        .toMillis());
    }
}
