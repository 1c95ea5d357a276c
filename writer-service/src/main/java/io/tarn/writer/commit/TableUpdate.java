package io.tarn.writer.commit;

import io.tarn.common.lake.RecentSnapshots;
import io.tarn.writer.storage.FolderFiles;
import io.tarn.writer.table.DeleteFiles;
import io.tarn.writer.table.Delta;
import io.tarn.writer.table.FileSet;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.Specs;
import io.tarn.writer.table.StoredFiles;
import io.tarn.writer.table.TableRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;

/** Builds one table's part in a commit: its schema and spec, and a snapshot for each change of its files. */
public final class TableUpdate {
    private static final int FORMAT_VERSION = 2;
    private static final Map<String, String> PROPERTIES = Map.of(
            TableProperties.PARQUET_COMPRESSION, "zstd",
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20",
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "8",
            // Taking one file out of a manifest rewrites all of it.
            TableProperties.MANIFEST_TARGET_SIZE_BYTES, Integer.toString(512 << 10));

    private final MetadataDraft draft;

    private final Snapshots snapshots;
    private final Set<String> added = new HashSet<>();
    private final List<String> removed = new ArrayList<>();

    /** @param io for manifests and delete files */
    public TableUpdate(TableMetadata base, FileIO io, Stamp stamp) {

        draft = new MetadataDraft(base, FolderFiles.of(base, io));

        snapshots = new Snapshots(draft, stamp);
    }

    public static TableMetadata newTable(Layout layout) {

        return TableMetadata.buildFromEmpty(FORMAT_VERSION)
                .assignUUID()
                .setLocation(layout.location())
                .setCurrentSchema(layout.schema(), layout.schema().highestFieldId())
                .setDefaultPartitionSpec(
                        SpecEvolution.inTermsOf(List.of(), Specs.FIRST_FIELD_ID - 1, layout.schema(), layout.spec()))
                .setDefaultSortOrder(SortOrder.unsorted())
                .setProperties(PROPERTIES)
                .build();
    }

    public MetadataDraft draft() {
        return draft;
    }

    /** The data files that it brings into the table. */
    public Set<String> added() {
        return added;
    }

    /** The data files that it takes out. */
    public List<String> removed() {
        return removed;
    }

    public void write(TableRows rows) {
        rows.flush();
        var layout = rows.layout();
        var before = draft.current().schema();
        var evolution = new SpecEvolution(draft, layout);
        evolution.prepare(snapshots);
        var replaced = rows.replacesAll() ? StoredFiles.read(draft.current(), draft.io(), Set.of()) : StoredFiles.NONE;
        adopt(layout);
        if (!rows.replacesAll()) {
            evolution.widenBounds(before, snapshots);
        }
        var delta = rows.filesIfRead()
                .map(files -> seal(files, layout))
                .orElse(Delta.NONE)
                .removing(replaced);
        var dropped = delta.added().isEmpty() ? List.<NestedField>of() : rows.droppedColumns();
        if (!delta.isEmpty()) {
            snapshots.add(table -> rowDelta(table, delta), dropped);
            record(delta);
        }
        // A read that is pinned to a snapshot has that snapshot's schema.
        var current = draft.current().currentSnapshot();
        if (current == null
                || !Objects.equals(current.schemaId(), draft.current().currentSchemaId())) {
            snapshots.add(Table::newAppend);
        }
    }

    /** Makes a snapshot of a compaction that has been swapped into the files. */
    public void replace(TableRows rows) {
        var delta = seal(rows.files(), rows.layout());
        snapshots.add(table -> {
            var update = table.newRewrite()
                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
            delta.added().forEach(update::addFile);
            delta.addedDeletes().forEach(update::addFile);
            delta.removed().forEach(update::deleteFile);
            delta.removedDeletes().forEach(update::deleteFile);
            return update;
        });
        record(delta);
    }

    /** Makes a snapshot of the same files whose manifests know nothing of earlier ones. */
    public void rewriteManifests() {
        var current = draft.current().currentSnapshot();
        if (current != null) {
            new ManifestRewrite(draft, snapshots)
                    .rewrite(current.allManifests(draft.io()), ManifestFile::partitionSpecId);
        }
    }

    private static SnapshotUpdate<?> rowDelta(Table table, Delta delta) {
        var update = table.newRowDelta();
        if (table.currentSnapshot() != null) {
            // Else Iceberg would take the deletion vectors that these replace for another writer's.
            update.validateFromSnapshot(table.currentSnapshot().snapshotId());
        }
        delta.added().forEach(update::addRows);
        delta.addedDeletes().forEach(update::addDeletes);
        delta.removed().forEach(update::removeRows);
        delta.removedDeletes().forEach(update::removeDeletes);
        return update;
    }

    private void adopt(Layout layout) {
        var table = draft.current();
        var schema = layout.schema();
        var spec = SpecEvolution.inTermsOf(table.specs(), table.lastAssignedPartitionId(), schema, layout.spec());
        if (!schema.sameSchema(table.schema()) || !spec.compatibleWith(table.spec())) {
            draft.change(
                    builder -> builder.setCurrentSchema(schema, Math.max(table.lastColumnId(), schema.highestFieldId()))
                            .setDefaultPartitionSpec(spec)
                            .setDefaultSortOrder(SortOrder.unsorted()));
        }
        if (layout.shape().deletionVectors() && table.formatVersion() < DeleteFiles.VECTORS_SINCE_FORMAT) {
            draft.change(builder -> builder.upgradeFormatVersion(DeleteFiles.VECTORS_SINCE_FORMAT));
        }
        draft.setProperty(
                TableProperties.MAX_SNAPSHOT_AGE_MS,
                Long.toString(layout.shape().retention().toMillis()));
    }

    private Delta seal(FileSet files, Layout layout) {
        var specs = new SpecEvolution(draft, layout);
        files.label(specs::keeps, specs::register);
        return files.seal(layout, draft.current().formatVersion(), draft.io());
    }

    private void record(Delta delta) {
        // Iceberg passes over a file that it does not find, and the table would then have its rows twice.
        checkRemoved(SnapshotSummary.DELETED_FILES_PROP, delta.removed());
        checkRemoved(SnapshotSummary.REMOVED_DELETE_FILES_PROP, delta.removedDeletes());
        delta.added().forEach(file -> added.add(file.location()));
        delta.removed().forEach(file -> removed.add(file.location()));
        var made = draft.current().currentSnapshot();
        if (made.parentId() != null) {
            RecentSnapshots.note(
                    draft.current().snapshot(made.parentId()),
                    made,
                    Stream.concat(delta.added().stream(), delta.addedDeletes().stream()),
                    Stream.concat(delta.removed().stream(), delta.removedDeletes().stream()));
        }
    }

    private void checkRemoved(String count, List<? extends ContentFile<?>> files) {
        var found = Long.parseLong(draft.current().currentSnapshot().summary().getOrDefault(count, "0"));
        if (found < files.stream().map(ContentFile::location).distinct().count()) {
            throw new IllegalStateException("A snapshot of %s has %s=%d instead of %d"
                    .formatted(draft.current().location(), count, found, files.size()));
        }
    }
}
