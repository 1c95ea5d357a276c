package io.tarn.common.job;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a job is doing.
 *
 * @param error why the job is retrying or has failed
 * @param position in the binlog, as last committed
 * @param lastSyncAt when a sync, asked for or scheduled, last finished since the job was started
 * @param lagSeconds how old the newest source state in the lake is, a replica's own delay included
 * @param binlogRetentionSeconds how long the source keeps its binlog; null if for ever, or unknown
 * @param crossTableAtomicity whether all tables of a commit change at one moment in the destination
 * @param tables by MySQL name, as {@code database.table} if the job has several databases
 */
public record JobStatus(
        State state,
        @Nullable String error,
        @Nullable String position,
        @Nullable Instant lastCommitAt,
        @Nullable Instant lastSyncAt,
        @Nullable Double lagSeconds,
        @Nullable Long binlogRetentionSeconds,
        Atomicity crossTableAtomicity,
        Map<String, Table> tables) {
    public enum Atomicity {
        ON,
        OFF
    }

    public enum State {
        STARTING,
        SNAPSHOTTING,
        STREAMING,
        /** Waits for its schedule or for a sync. */
        IDLE,
        PAUSED,
        RETRYING,
        FAILED
    }

    /**
     * @param destination the table's name in {@code namespace}
     * @param reloads how often the table was loaded again after its first snapshot
     * @param snapshotRows read so far by the load under way, else by the last one
     * @param estimatedRows how many the load under way will read, as the source guesses
     * @param changes rows changed by the binlog since the job was last started
     * @param reason why the table is being loaded
     */
    public record Table(
            String namespace,
            String destination,
            TableState state,
            int reloads,
            long snapshotRows,
            @Nullable Long estimatedRows,
            long changes,
            @Nullable String reason) {}

    public enum TableState {
        /** Not in the lake yet, or behind the job's other tables. */
        LOADING,
        CURRENT,
        DROPPED
    }
}
