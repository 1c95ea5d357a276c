package io.tarn.cdc.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.Batch;
import io.tarn.common.definition.JobSpec;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps all of a job's readers together to a number of threads, and of rows a second. */
public final class Throttle {
    private static final int BATCHES_PER_SECOND = 10;

    private final int threads;
    private final boolean forAllInstances;
    private final Map<String, Semaphore> turns = new ConcurrentHashMap<>();
    private final @Nullable Integer rowsPerSecond;
    private long nextFree = System.nanoTime();

    public Throttle(JobSpec spec) {
        threads = requireNonNullElse(
                spec.snapshotThreads(), Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 8));
        forAllInstances = spec.snapshotThreads() != null;
        rowsPerSecond = spec.snapshotRowsPerSecond();
    }

    int threads() {
        return threads;
    }

    int batchRows() {
        return rowsPerSecond == null
                ? Batch.FULL_ROWS
                : Math.clamp(rowsPerSecond / BATCHES_PER_SECOND, 1, Batch.FULL_ROWS);
    }

    /** A rate is kept by counting rows as they come, which only the job's own instance can. */
    boolean allowsOtherInstances() {
        return rowsPerSecond == null;
    }

    /** A number of threads that the user chose counts for the whole cluster, and the default for each instance. */
    void takeTurn(String instance, Runnable query) throws InterruptedException {
        var turn = turns.computeIfAbsent(forAllInstances ? "" : instance, _ -> new Semaphore(threads, true));
        turn.acquire();
        try {
            query.run();
        } finally {
            turn.release();
        }
    }

    void count(int rows) {
        if (rowsPerSecond != null) {
            LockSupport.parkNanos(reserve(TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond) - System.nanoTime());
        }
    }

    private synchronized long reserve(long nanos) {
        nextFree = Math.max(nextFree, System.nanoTime()) + nanos;
        return nextFree;
    }
}
