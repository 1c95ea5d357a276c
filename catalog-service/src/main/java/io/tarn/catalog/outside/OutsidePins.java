package io.tarn.catalog.outside;

import static java.util.Objects.requireNonNull;

import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.outside.OutsideTable;
import io.tarn.common.stream.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Chooses snapshots of outside tables. Those that one job writes are chosen so that they agree, whatever the catalog. */
record OutsidePins(OutsideCatalogs catalogs, Ledger ledger) {
    Map<TableName, PinnedTable> pin(Set<TableName> tables) {
        // First, so that every table that is loaded afterwards has at least that commit.
        var agreed = new HashMap<String, Long>();
        if (tables.size() > 1) {
            ledger.standings(tables).forEach(standing -> agreed.put(standing.uuid(), standing.agreed()));
        }
        var pinned = new ConcurrentHashMap<TableName, PinnedTable>();
        Lookups.sideBySide(
                tables,
                name -> catalogs.find(requireNonNull(name.connection()))
                        .flatMap(catalog -> catalog.load(name))
                        .map(OutsideTable::metadata)
                        .map(table ->
                                pinned.put(name, new PinnedTable(table, snapshot(table, agreed.get(table.uuid()))))));
        return Map.copyOf(pinned);
    }

    private static @Nullable Long snapshot(TableMetadata table, @Nullable Long agreed) {
        var current = SnapshotFacts.currentId(table);
        if (agreed == null || OwnTable.lastCommitOf(table) <= agreed) {
            return current;
        }
        return table.snapshots().stream()
                .filter(snapshot -> commitOf(snapshot) <= agreed)
                .max(Comparator.comparingLong(Snapshot::sequenceNumber))
                .map(Snapshot::snapshotId)
                .orElse(current);
    }

    private static long commitOf(Snapshot snapshot) {
        return SnapshotFacts.commit(snapshot).orElse(Long.MAX_VALUE);
    }
}
