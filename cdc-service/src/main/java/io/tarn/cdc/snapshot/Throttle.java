package io.tarn.cdc.snapshot;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.Batch;
import io.tarn.common.definition.JobSpec;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps all of a job's readers together to a number of threads, and of rows a second. */
public final class Throttle {
    private static final int BATCHES_PER_SECOND = 10;

    private final int threads;
    private final Semaphore turns;
    private final @Nullable Integer rowsPerSecond;
    private long nextFree = System.nanoTime();

    public Throttle(JobSpec spec) {
        threads = requireNonNullElse(
                spec.snapshotThreads(), Math.clamp(Runtime.getRuntime().availableProcessors(), 2, 8));
        turns = new Semaphore(threads, true);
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

    void takeTurn(Runnable query) throws InterruptedException {
        turns.acquire();
        try {
            query.run();
        } finally {
            turns.release();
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
