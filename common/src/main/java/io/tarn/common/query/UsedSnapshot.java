package io.tarn.common.query;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot that a query's {@code AS OF} was answered from.
 *
 * @param snapshotId as text, since JavaScript's numbers would round it
 * @param asOf the time asked for, if it was one
 * @param exact false if the table may have changed between the snapshot and that time, in snapshots that have expired
 */
public record UsedSnapshot(
        String table,
        String snapshotId,
        Instant committedAt,
        @Nullable Instant asOf,
        boolean exact) {}
