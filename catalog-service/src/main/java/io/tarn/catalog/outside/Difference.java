package io.tarn.catalog.outside;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.outside.Committer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The changes that lead from a table's metadata to the writer's next, in the terms of Iceberg's REST protocol. */
final class Difference {
    private final @Nullable TableMetadata base;
    private final TableMetadata next;
    private final List<MetadataUpdate> changes = new ArrayList<>();

    private Difference(@Nullable TableMetadata base, TableMetadata next) {
        this.base = base;
        this.next = next;
    }

    /**
     * @param base null for a new table
     * @return empty if the protocol cannot say it, as with a new name for a field of an old partition spec
     */
    static Optional<List<MetadataUpdate>> between(@Nullable TableMetadata base, TableMetadata next) {
        var difference = new Difference(base, next);
        difference.identity();
        difference.layout();
        difference.snapshots();
        difference.properties();
        return Committer.tried(base, difference.changes)
                .filter(result -> hasSameLayout(result, next))
                .map(_ -> difference.changes);
    }

    /** Whether a writer that knows the one can go on from the other. */
    static boolean hasSameRows(TableMetadata one, TableMetadata other) {
        return Objects.equals(SnapshotFacts.currentId(one), SnapshotFacts.currentId(other))
                && one.lastSequenceNumber() == other.lastSequenceNumber()
                && hasSameLayout(one, other);
    }

    private static boolean hasSameLayout(TableMetadata one, TableMetadata other) {
        return one.currentSchemaId() == other.currentSchemaId()
                && one.schema().sameSchema(other.schema())
                && one.defaultSpecId() == other.defaultSpecId()
                && one.specsById().equals(other.specsById());
    }

    private void identity() {
        if (base == null) {
            changes.add(new MetadataUpdate.AssignUUID(next.uuid()));
            changes.add(new MetadataUpdate.SetLocation(next.location()));
        }
        if (differs(TableMetadata::formatVersion)) {
            changes.add(new MetadataUpdate.UpgradeFormatVersion(next.formatVersion()));
        }
    }

    private void layout() {
        added(TableMetadata::schemasById)
                .sorted(Comparator.comparingInt(Schema::schemaId))
                .forEach(schema -> changes.add(new MetadataUpdate.AddSchema(schema)));
        if (differs(TableMetadata::currentSchemaId)) {
            changes.add(new MetadataUpdate.SetCurrentSchema(next.currentSchemaId()));
        }
        added(TableMetadata::specsById)
                .sorted(Comparator.comparingInt(PartitionSpec::specId))
                .forEach(spec -> changes.add(new MetadataUpdate.AddPartitionSpec(spec)));
        if (differs(TableMetadata::defaultSpecId)) {
            changes.add(new MetadataUpdate.SetDefaultPartitionSpec(next.defaultSpecId()));
        }
        added(TableMetadata::sortOrdersById).forEach(order -> changes.add(new MetadataUpdate.AddSortOrder(order)));
        if (differs(TableMetadata::defaultSortOrderId)) {
            changes.add(new MetadataUpdate.SetDefaultSortOrder(next.defaultSortOrderId()));
        }
    }

    private void snapshots() {
        added(Difference::snapshotsById)
                .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
                .forEach(snapshot -> changes.add(new MetadataUpdate.AddSnapshot(snapshot)));
        changed(TableMetadata::refs).forEach((name, ref) -> changes.add(point(name, ref)));
        removed(TableMetadata::refs).forEach(name -> changes.add(new MetadataUpdate.RemoveSnapshotRef(name)));
        // One each, since older servers take no more.
        removed(Difference::snapshotsById).forEach(id -> changes.add(new MetadataUpdate.RemoveSnapshots(id)));
    }

    private void properties() {
        var changed = changed(TableMetadata::properties);
        if (!changed.isEmpty()) {
            changes.add(new MetadataUpdate.SetProperties(changed));
        }
        var removed = removed(TableMetadata::properties);
        if (!removed.isEmpty()) {
            changes.add(new MetadataUpdate.RemoveProperties(removed));
        }
    }

    private boolean differs(Function<TableMetadata, Integer> part) {
        return base == null || !part.apply(base).equals(part.apply(next));
    }

    private <K, V> Stream<V> added(Function<TableMetadata, Map<K, V>> part) {
        var before = before(part);
        return part.apply(next).entrySet().stream()
                .filter(entry -> !before.containsKey(entry.getKey()))
                .map(Map.Entry::getValue);
    }

    private <K, V> Map<K, V> changed(Function<TableMetadata, Map<K, V>> part) {
        var changed = new HashMap<>(part.apply(next));
        changed.entrySet().removeAll(before(part).entrySet());
        return changed;
    }

    private <K, V> Set<K> removed(Function<TableMetadata, Map<K, V>> part) {
        var removed = new HashSet<>(before(part).keySet());
        removed.removeAll(part.apply(next).keySet());
        return removed;
    }

    private <K, V> Map<K, V> before(Function<TableMetadata, Map<K, V>> part) {
        return base == null ? Map.of() : part.apply(base);
    }

    private static Map<Long, Snapshot> snapshotsById(TableMetadata table) {
        return table.snapshots().stream().collect(toMap(Snapshot::snapshotId, snapshot -> snapshot));
    }

    private static MetadataUpdate point(String name, SnapshotRef ref) {
        return new MetadataUpdate.SetSnapshotRef(
                name,
                ref.snapshotId(),
                ref.type(),
                ref.minSnapshotsToKeep(),
                ref.maxSnapshotAgeMs(),
                ref.maxRefAgeMs());
    }
}
