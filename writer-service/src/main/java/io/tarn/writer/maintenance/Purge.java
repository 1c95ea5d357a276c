package io.tarn.writer.maintenance;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.table.Layout;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;

/**
 * The last step of a purge: deletes what a table's folders held before it forgot its history, and no longer names.
 * A writer whose uncommitted files are among these cannot commit them, since the table has changed under it.
 */
public final class Purge {
    private static final Pattern OWN_DATA_FILE = Pattern.compile("[-0-9a-f]{36}(-deletes)?\\.(parquet|puffin)");

    private final Maintenance maintenance;
    private final Instant listedAt = Instant.now();
    private final List<String> listed;

    /** To be made before the commit that forgets the history. */
    public Purge(TableMetadata table, Maintenance maintenance) {
        this.maintenance = maintenance;
        listed = maintenance.orphans().list(table, file -> !mayBeUnderWayElsewhere(file, table));
    }

    public static void checkPossible(TableMetadata table) {
        if (!Maintenance.mayDeleteFrom(table)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the table has gc.enabled=false, so no file of it may be deleted. Unset that first.");
        }
        var references = new TreeSet<>(table.refs().keySet());
        references.remove(SnapshotRef.MAIN_BRANCH);
        if (!references.isEmpty()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the tags or branches %.200s keep old rows of the table. Delete them first.".formatted(references));
        }
    }

    /** A file goes from draft to staged to committed, and they are asked in that order, so none slips between them. */
    public void deleteUnnamed(String location, Supplier<Collection<String>> staged, Supplier<TableMetadata> committed) {
        var storage = maintenance.storage();
        var deletions = maintenance.deletions();
        deletions
                .laneOf(location)
                .run(() -> {
                    deletions.deleteWithoutWaiting(location);
                    var named = new HashSet<>(Drafts.all());
                    named.addAll(staged.get());
                    var table = committed.get();
                    named.addAll(Reachable.all(table, storage.io()));
                    var unnamed = Set.copyOf(Orphans.without(listed, named));
                    storage.delete(unnamed);
                    storage.indexes().forgetAllBut(named, Layout.dataFolder(location), listedAt);
                    checkGone(table, unnamed);
                })
                .join();
    }

    private void checkGone(TableMetadata table, Set<String> deleted) {
        var left = maintenance.orphans().list(table, file -> deleted.contains(file.location()));
        if (!left.isEmpty()) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "%d files could not be deleted, such as %s. Check the warehouse's permissions, and purge again."
                            .formatted(left.size(), left.getFirst()));
        }
    }

    /** Another engine may write for hours before it commits. */
    private static boolean mayBeUnderWayElsewhere(FileInfo file, TableMetadata table) {
        return file.location().startsWith(Layout.dataFolder(table.location()))
                && !OWN_DATA_FILE.matcher(Orphans.fileName(file.location())).matches()
                && !Orphans.isOld(file);
    }
}
