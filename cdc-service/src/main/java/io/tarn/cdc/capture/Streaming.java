package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.BinlogListener;
import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.binlog.Visibility;
import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.rows.Backlog;
import io.tarn.cdc.rows.Standing;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Role;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** A session that follows the binlog, loads tables beside it, and commits between transactions. */
public final class Streaming {
    private static final long LOOK_UP_EVERY_NANOS = Duration.ofMillis(5).toNanos();
    private static final Duration REPLICA_MAY_LAG = Duration.ofSeconds(10);

    private final Workspace job;
    private final Requests requests;
    private final Loads loads;
    private final EmptyStarts emptyStarts;
    private final SchemaFollower schema;
    private final CommitClock clock;
    private final IdentityHashMap<CompletableFuture<Nothing>, Long> syncMarks = new IdentityHashMap<>();
    private final List<Runnable> answers = new ArrayList<>();
    private boolean urgent = true;

    public Streaming(Workspace job, Requests requests) {
        this.job = job;
        this.requests = requests;
        loads = new Loads(job);
        emptyStarts = new EmptyStarts(job);
        schema = new SchemaFollower(job, loads, emptyStarts);
        clock = new CommitClock(job);
    }

    /** Returns when asked to stop, or when a job with a schedule has nothing more to do. */
    public void run() {
        try (loads) {
            Edits.apply(job);
            var position = job.start().position();
            if (position == null) {
                position = Position.start(job.source(), job.selection().spec().startFrom());
                schema.distrust(_ -> true, "the job has not followed the binlog so far");
            }
            emptyStarts.startWaiting(job.start().position() == null);
            loads.resume();
            while (!follow(position)) {
                position = Position.start(job.source(), null);
            }
        }
    }

    /** False if the position was lost. */
    private boolean follow(Position position) {
        try (var stream = open(position)) {
            var backlog = new Backlog(
                    job, stream, (target, _) -> target.phase() == Phase.CURRENT ? Standing.EXACT : Standing.ELSEWHERE);
            var listener = listener(stream, backlog);
            long headAtStart = Position.head(job.source()).mark();
            for (long lookedUp = System.nanoTime(); ; ) {
                boolean idle = !stream.readTransaction(listener);
                if (idle || System.nanoTime() - lookedUp > LOOK_UP_EVERY_NANOS) {
                    if (!lookUp(stream, backlog, idle, stream.mark() >= headAtStart)) {
                        return true;
                    }
                    lookedUp = System.nanoTime();
                }
            }
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.BINLOG_PURGED) {
                throw failure;
            }
            recoverFrom(failure);
            return false;
        }
    }

    /** After a failover, the new server may lack transactions that the lake has. */
    private BinlogReader open(Position position) {
        for (var deadline = Instant.now().plus(REPLICA_MAY_LAG); !Visibility.hasExecuted(job.source(), position); ) {
            if (Instant.now().isAfter(deadline)) {
                throw new TarnException(
                        ErrorCode.BINLOG_PURGED,
                        "the source lacks some of the transactions %s, which the job has read.".formatted(position));
            }
            LockSupport.parkNanos(LOOK_UP_EVERY_NANOS);
        }
        return new BinlogReader(job.source(), position);
    }

    private void recoverFrom(TarnException lost) {
        if (!job.hasWholeTables() || job.selection().role() == Role.HISTORY) {
            throw new TarnException(
                    ErrorCode.BINLOG_PURGED,
                    lost.detail()
                            + " No reload can restore the changes that are missing. Delete the job and make it again with 'existing: replace'.",
                    lost);
        }
        job.journal()
                .warn(
                        null,
                        "The binlog was purged, reset or is unreadable at the job's position, so every table is loaded again: "
                                + lost.detail());
        schema.distrust(_ -> true, "the job lost its place in the binlog");
        syncMarks.clear();
        clock.reset();
        urgent = true;
    }

    /** Between two transactions. False when the session should end. */
    private boolean lookUp(BinlogReader stream, Backlog backlog, boolean idle, boolean caughtUpOnce) {
        if (!emptyStarts.areProven(stream.mark())) {
            return !requests.isStopping();
        }
        boolean stopping = requests.isStopping();
        answers.addAll(requests.runTasks(job, backlog::settle));
        if (!loads.areIdle()) {
            backlog.settle();
        }
        urgent |= caughtUpOnce && loads.advance(stream);
        loads.takeProblem().ifPresent(problem -> requests.syncs().forEach(sync -> sync.completeExceptionally(problem)));
        takeUpSyncs();
        if (caughtUpOnce && syncMarks.values().stream().anyMatch(mark -> mark <= stream.mark())) {
            backlog.settle();
            answerSyncs(stream);
        }
        if (urgent || stopping || !answers.isEmpty() || clock.isDue(stream, idle && backlog.isEmpty())) {
            backlog.settle();
            job.commit(stream.position(), clock.freshAt(stream), loads.underWay());
            clock.committed();
            if (loads.areSettled()) {
                job.progress().settled();
            }
            answers.forEach(Runnable::run);
            answers.clear();
            urgent = false;
        }
        return !stopping && (job.selection().spec().schedule() == null || requests.arePending() || !loads.areSettled());
    }

    private void answerSyncs(BinlogReader stream) {
        if (loads.areSettled()) {
            for (var sync : List.copyOf(syncMarks.keySet())) {
                if (requireNonNull(syncMarks.get(sync)) <= stream.mark()) {
                    syncMarks.remove(sync);
                    answers.add(() -> job.synced(sync));
                }
            }
        }
    }

    private void takeUpSyncs() {
        var fresh = requests.syncs().stream()
                .filter(sync -> !syncMarks.containsKey(sync))
                .toList();
        if (!fresh.isEmpty()) {
            long head = clock.sampleHead();
            fresh.forEach(sync -> syncMarks.put(sync, head));
        }
    }

    private BinlogListener listener(BinlogReader stream, Backlog backlog) {
        return new BinlogListener() {
            @Override
            public void rows(RowsEvent event) {
                backlog.add(event);
            }

            @Override
            public void statement(LoggedStatement statement) {
                backlog.settle();
                schema.apply(statement, stream);
            }

            @Override
            public void unreliable(Predicate<SourceName> tables, String reason) {
                backlog.settle();
                schema.distrust(tables, reason);
            }
        };
    }
}
