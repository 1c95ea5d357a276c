package io.tarn.common.load;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a load is doing. Its counts outlast restarts.
 *
 * @param error why it waits or has failed
 * @param records read from the source, bad ones included
 * @param rows written to the target
 * @param deadLetters bad records that are set aside and not loaded since
 * @param objects loaded from S3
 * @param behind the objects, messages or snapshots that it lacked at its last look
 * @param lagSeconds how long it has lacked something
 * @param offsets by partition, the next message to load
 * @param snapshot the one of the Iceberg table that the target reflects
 */
public record LoadStatus(
        State state,
        @Nullable String error,
        long runs,
        long records,
        long rows,
        long deadLetters,
        @Nullable Long objects,
        @Nullable Long behind,
        @Nullable Double lagSeconds,
        @Nullable Map<String, Long> offsets,
        @Nullable String snapshot,
        @Nullable Run lastRun) {
    public enum State {
        /** Its source does not exist yet, or the load that it comes after is not done. */
        WAITING,
        RUNNING,
        /** It had everything at its last look. */
        CURRENT,
        /** It runs once, and has. */
        DONE,
        PAUSED,
        /** It gets no further, and tries again from time to time. */
        FAILED
    }

    /**
     * One go at what was new. A run that failed wrote nothing.
     *
     * @param source what it read, in words
     * @param deleted rows that updates and deletes took out of the target
     */
    public record Run(
            Instant windowStart,
            Instant windowEnd,
            double seconds,
            String source,
            long records,
            long rows,
            long deleted,
            long deadLetters,
            @Nullable String error) {}
}
