package io.tarn.common.lake;

import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Reads what snapshots say of themselves. A table may have none, and another engine's may have no summary. */
public final class SnapshotFacts {
    /** The entry of a summary that holds the number of Tarn's commit in its job or layer. */
    public static final String COMMIT = "tarn.commit";

    private SnapshotFacts() {}

    public static @Nullable Long currentId(TableMetadata table) {
        var current = table.currentSnapshot();
        return current == null ? null : current.snapshotId();
    }

    /** A count of the current snapshot. 0 if there is none, or its engine did not count. */
    public static long total(TableMetadata table, String name) {
        return Optional.ofNullable(table.currentSnapshot())
                .flatMap(current -> entry(current, name))
                .map(Long::valueOf)
                .orElse(0L);
    }

    /** Empty for another engine's snapshot. */
    public static Optional<Long> commit(Snapshot snapshot) {
        return entry(snapshot, COMMIT).map(Long::valueOf);
    }

    public static Optional<String> entry(Snapshot snapshot, String name) {
        return Optional.ofNullable(snapshot.summary()).map(summary -> summary.get(name));
    }
}
