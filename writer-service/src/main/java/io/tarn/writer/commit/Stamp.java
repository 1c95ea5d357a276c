package io.tarn.writer.commit;

import io.tarn.common.lake.SnapshotFacts;
import java.util.Comparator;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;

/** What each snapshot's summary says of the commit that made it. */
public record Stamp(long number, String position) {

    private static final String POSITION = "tarn.position";
    private static final String LINEAGE = "tarn.lineage";

    /** That of the table's last commit, for snapshots that only tidy what it left. */
    public static Stamp lastOf(TableMetadata table) {
        return table.snapshots().stream()
                .flatMap(snapshot -> SnapshotFacts.commit(snapshot)
                        .map(number -> new Stamp(
                                number, SnapshotFacts.entry(snapshot, POSITION).orElse("")))
                        .stream())
                .max(Comparator.comparingLong(Stamp::number))
                .orElse(new Stamp(0, ""));
    }

    /**
     * Equal for snapshots that Tarn made one upon the other, with no rollback or other engine between them. A file is
     * in an unbroken stretch of these.
     */
    public static String lineageOf(Snapshot snapshot) {
        return SnapshotFacts.entry(snapshot, LINEAGE).orElse("foreign-" + snapshot.snapshotId());
    }

    /** Manifests are handled on this thread: Iceberg waits for its own pool by sleeping. */
    void commit(SnapshotUpdate<?> update, TableMetadata base) {
        var parent = base.currentSnapshot();
        var lineage = Optional.ofNullable(parent)
                .filter(_ -> parent.sequenceNumber() == base.lastSequenceNumber())
                .flatMap(_ -> SnapshotFacts.entry(parent, LINEAGE))
                .orElse(Long.toString(base.nextSequenceNumber()));
        update.set(SnapshotFacts.COMMIT, Long.toString(number));
        update.set(POSITION, position);
        update.set(LINEAGE, lineage);
        update.scanManifestsWith(SameThread.EXECUTOR);
        update.writeManifestsWith(SameThread.EXECUTOR, 1);
        update.commit();
    }
}
