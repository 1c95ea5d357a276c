package io.tarn.query.lake;

import io.tarn.common.lake.SnapshotFacts;
import java.util.Optional;
import org.apache.iceberg.Snapshot;

/** What Tarn's writer says of a commit in its snapshots. Empty for another engine's. */
public final class Stamps {
    private Stamps() {}

    /** The commit's number in its job or layer. */
    public static Optional<Long> commit(Snapshot snapshot) {
        return entry(snapshot, SnapshotFacts.COMMIT).map(Long::valueOf);
    }

    public static Optional<String> checkpoint(Snapshot snapshot) {
        return entry(snapshot, "tarn.position");
    }

    /** The checkpoint of a silver table. */
    public static Optional<String> layerMark(Snapshot snapshot) {
        return checkpoint(snapshot).filter(checkpoint -> checkpoint.startsWith("{\"layer\":"));
    }

    private static Optional<String> entry(Snapshot snapshot, String name) {
        return Optional.ofNullable(snapshot.summary()).map(summary -> summary.get(name));
    }
}
