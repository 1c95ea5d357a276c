package io.tarn.common.lake;

import io.tarn.common.definition.Interval;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A lake table as its metadata has it.
 *
 * @param writer such as {@code job/shop} or {@code layer/orders}; null for another engine's table
 * @param snapshotId of the current snapshot, if there is one
 * @param retention null if Tarn does not expire the table's snapshots
 * @param branches all but the main one
 */
public record TableDescription(
        String namespace,
        String name,
        @Nullable String writer,
        String location,
        int formatVersion,
        @Nullable String snapshotId,
        List<Column> columns,
        String partition,
        @Nullable Interval retention,
        Map<String, String> properties,
        List<Reference> tags,
        List<Reference> branches,
        Health health) {

    /** @param type as Iceberg spells it */
    public record Column(int id, String name, String type, boolean required) {}

    /** A tag or branch. */
    public record Reference(
            String name,
            String snapshotId,
            Instant committedAt,
            @Nullable Instant expiresAt) {}

    /**
     * @param rows those that are not deleted
     * @param deleteRatio the share of the data files' rows that is deleted
     * @param bytes of the current snapshot's files
     */
    public record Health(
            long rows,
            long deletedRows,
            double deleteRatio,
            long dataFiles,
            long deleteFiles,
            long bytes,
            int snapshots,
            @Nullable Instant oldestSnapshotAt,
            @Nullable Instant lastCommitAt,
            @Nullable Instant lastCompactionAt,
            @Nullable Instant lastExpiryAt,
            @Nullable Instant lastPurgeAt) {}
}
