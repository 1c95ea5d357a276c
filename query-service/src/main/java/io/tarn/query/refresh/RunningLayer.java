package io.tarn.query.refresh;

import static java.util.Objects.requireNonNullElseGet;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.LayerStatus.Refresh;
import io.tarn.common.query.LayerStatus.State;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Target;
import io.tarn.query.refresh.Refresher.Cause;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** One layer, kept current by a virtual thread of its own. */
final class RunningLayer {
    private static final Logger LOG = LoggerFactory.getLogger(RunningLayer.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(250);
    private static final Duration LAST_RETRY = Duration.ofMinutes(1);
    private static final Duration PREPARE_AFTER = Duration.ofMillis(20);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(2);
    private static final int REFRESHES_KEPT = 100;

    private final Workshop workshop;
    private final Layer layer;
    private final boolean paused;
    private final Semaphore capacity;
    private final Consumer<TableName> announce;
    private final Target target;
    private final Schedule schedule;
    private final Thread thread;
    private final AtomicLong refreshes = new AtomicLong();
    private Duration retryAfter = FIRST_RETRY;
    private volatile boolean stopping;
    private volatile boolean working;
    private volatile @Nullable TarnException failure;
    private volatile @Nullable Inputs refreshedFrom;
    /** Newest first. */
    private volatile List<Refresh> history = List.of();

    /**
     * @param capacity shared by all layers; a refresh takes one permit
     * @param announce is told of the layer's table after each refresh
     */
    RunningLayer(Workshop workshop, Layer layer, boolean paused, Semaphore capacity, Consumer<TableName> announce) {
        this.workshop = workshop;
        this.layer = layer;
        this.paused = paused;
        this.capacity = capacity;
        this.announce = announce;
        target = workshop.target(layer);
        schedule = new Schedule(layer);
        thread = Thread.ofVirtual().name("layer-" + layer.name()).unstarted(this::run);
    }

    Layer layer() {
        return layer;
    }

    List<Refresh> history() {
        return history;
    }

    boolean isPaused() {
        return paused;
    }

    void start() {
        if (paused) {
            schedule.end();
        } else {
            thread.start();
        }
    }

    /** A layer that does not follow commits minds them only while it may be waiting for an input. */
    void noteCommit() {
        if (layer.followsCommits() || history.isEmpty()) {
            schedule.noteCommit();
        }
    }

    void refresh(boolean full) {
        schedule.ask(full ? Cause.REBUILD_ASKED : Cause.DUE).await();
    }

    /** A refresh under way is given up, and leaves the old state. */
    void stop() {
        stopping = true;
        try {
            // An interrupt that only breaks a connection is used up, so it may take several.
            while (thread.isAlive()) {
                thread.interrupt();
                thread.join(Duration.ofSeconds(1));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** @param upstreamLag of the layers that this one reads */
    LayerStatus status(double upstreamLag) {
        return status(upstreamLag, () -> workshop.inputs(layer));
    }

    /** Against the inputs as the last refresh found them. */
    LayerStatus statusAsRefreshed(double upstreamLag) {
        return status(upstreamLag, () -> requireNonNullElseGet(refreshedFrom, () -> workshop.inputs(layer)));
    }

    private LayerStatus status(double upstreamLag, Supplier<Inputs> inputs) {
        var failed = failure;
        var standing = Standing.of(layer, target, inputs, upstreamLag);
        // An input that was missing at the last refresh has come since.
        boolean isOver = failed != null && failed.detail().startsWith(Lake.NO_TABLE);
        var problem = standing.problem() != null || isOver ? standing.problem() : failed;
        var cube = layer.cube();
        return new LayerStatus(
                state(standing.state(), problem != null),
                problem == null ? null : problem.getMessage(),
                standing.snapshots(),
                standing.lag(),
                refreshes.get(),
                last(),
                cube == null
                        ? null
                        : cube.rollup(cube.dimensionNames().stream().limit(1).toList()),
                standing.warnings());
    }

    private State state(State ofTable, boolean hasProblem) {
        if (paused) {
            return State.PAUSED;
        }
        if (ofTable == State.WAITING) {
            return ofTable;
        }
        return hasProblem ? State.FAILED : working ? State.REFRESHING : ofTable;
    }

    private void run() {
        MDC.put(Definitions.LAYERS.name(), layer.name());
        MDC.put("table", layer.table().toString());
        try (target) {
            takeTurns();
        } catch (Exception closing) {
            LOG.debug("Layer {} did not close cleanly", layer.name(), closing);
        }
    }

    private void takeTurns() {
        try {
            while (!stopping) {
                var refresher = new Refresher(workshop, layer, target);
                take(schedule.awaitTurn(), refresher);
                followUp(refresher);
            }
        } catch (InterruptedException stopped) {
            LOG.debug("Layer {} stops", layer.name());
        } finally {
            schedule.end();
            Thread.interrupted();
        }
    }

    private void take(Schedule.Turn turn, Refresher refresher) {
        try {
            var done = workshop.database().reading(() -> refresher.refresh(turn.cause(), this::startWork));
            if (done.isPresent() || turn.cause() != Cause.DEFINED) {
                failure = null;
                retryAfter = FIRST_RETRY;
                schedule.rest(Duration.ZERO);
            }
            refreshedFrom = refresher.pinned();
            done.ifPresentOrElse(this::finished, this::tidyIfIdle);
            endWork();
            turn.outcome().complete(Nothing.NOTHING);
        } catch (Throwable e) {
            endWork();
            turn.outcome().fail(stopping ? schedule.stopped() : failed(TarnException.from(e)));
        }
    }

    /** The answer to the last refresh goes first, and so does a refresh that is due. */
    private void followUp(Refresher refresher) throws InterruptedException {
        try {
            if (schedule.staysQuiet(PREPARE_AFTER)) {
                target.prepare();
            }
        } catch (TarnException failure) {
            LOG.debug("Layer {} is not prepared for its next refresh", layer.name(), failure);
        } finally {
            refresher.releaseSnapshots();
        }
    }

    private @Nullable Refresh last() {
        return history.stream().findFirst().orElse(null);
    }

    private void startWork() {
        if (!working) {
            try {
                capacity.acquire();
            } catch (InterruptedException e) {
                throw schedule.stopped();
            }
            working = true;
        }
    }

    private void endWork() {
        if (working) {
            working = false;
            capacity.release();
        }
    }

    private void finished(Refresh refresh) {
        // A layer that can only be rebuilt takes no more than half of ClickHouse's time.
        var last = last();
        if (last != null
                && last.method() == LayerStatus.Method.REBUILD
                && refresh.method() == LayerStatus.Method.REBUILD) {
            schedule.rest(Duration.ofMillis((long) (refresh.seconds() * 1000)));
        }
        history = Stream.concat(Stream.of(refresh), history.stream())
                .limit(REFRESHES_KEPT)
                .toList();
        refreshes.incrementAndGet();
        announce.accept(layer.table());
    }

    private void tidyIfIdle() {
        var previous = last();
        if (previous == null || previous.at().plus(IDLE_AFTER).isBefore(Instant.now())) {
            target.tidy();
        }
    }

    private TarnException failed(TarnException problem) {
        var previous = failure;
        failure = problem;
        if (!problem.detail().startsWith(Lake.NO_TABLE)) {
            if (previous == null || previous.code() != problem.code()) {
                LOG.warn(
                        "Layer {} keeps its old rows. {}",
                        layer.name(),
                        problem.getMessage(),
                        problem.code() == ErrorCode.INTERNAL ? problem : null);
            }
            schedule.rest(retryAfter);
            schedule.repeat();
            retryAfter = Collections.min(List.of(retryAfter.multipliedBy(2), LAST_RETRY));
        }
        return problem;
    }
}
