package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Nothing;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background work of all tables, on a few lanes so that it never takes the machine. */
public final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    /** Far longer than any engine takes to commit a file that it has written. */
    private static final Duration ORPHAN_AGE = Duration.ofDays(3);

    private static final Duration FIRST_ORPHAN_SEARCH = Duration.ofMinutes(30);
    private static final Duration ORPHAN_INTERVAL = Duration.ofHours(24);
    private static final int DELETION_LANES = 8;

    private final Storage storage;
    private final Warehouse warehouse;
    private final Supplier<Set<Long>> holds;
    private final InstantSource clock;
    private final Lane quickCompactions;
    private final Lane longCompactions;
    private final Lane orphanSearches;
    /** A table keeps to one, since finding what to delete reads the manifests that a later expiry deletes. */
    private final List<Lane> deletions;

    /** By stream, since a session may be short. */
    private final Map<String, Instant> nextOrphanSearch = new ConcurrentHashMap<>();

    /** @param holds the ids of the snapshots that other services still need */
    public Maintenance(
            Storage storage,
            Warehouse warehouse,
            Supplier<Set<Long>> holds,
            InstantSource clock,
            Supplier<Lane> lanes) {
        this.storage = storage;
        this.warehouse = warehouse;
        this.holds = holds;
        this.clock = clock;
        quickCompactions = lanes.get();
        longCompactions = lanes.get();
        orphanSearches = lanes.get();
        deletions = Stream.generate(lanes).limit(DELETION_LANES).toList();
    }

    public Instant now() {
        return clock.instant();
    }

    /** Reads the holds at most once, and only if some snapshot is about to expire. */
    public Predicate<Long> heldSnapshots() {
        var read = new ConcurrentHashMap<Boolean, Set<Long>>();
        return snapshot -> read.computeIfAbsent(true, _ -> holds.get()).contains(snapshot);
    }

    /**
     * A file goes from draft to staged to committed, and they are asked in that order, so none slips between them.
     *
     * @param staged the files of finished chunks
     * @param tables as the catalog has them
     */
    public void removeOrphansIfDue(
            String stream, Supplier<Collection<String>> staged, Supplier<Collection<TableMetadata>> tables) {
        if (now().isBefore(nextOrphanSearch.computeIfAbsent(stream, _ -> now().plus(FIRST_ORPHAN_SEARCH)))) {
            return;
        }
        nextOrphanSearch.put(stream, now().plus(ORPHAN_INTERVAL));
        var _ = inBackground(orphanSearches, "Orphan files were not removed", () -> {
            var unnamed = new HashSet<>(fileNames(Drafts.all()));
            unnamed.addAll(fileNames(staged.get()));
            var searches = tables.get().stream()
                    .map(table -> inBackground(
                            deletionLane(table),
                            "A table's orphan files were not removed",
                            () -> removeOrphans(table, unnamed)));
            CompletableFuture.allOf(searches.toArray(CompletableFuture[]::new)).join();
            storage.indexes().prune();
        });
    }

    CompletableFuture<Nothing> deleteFilesOf(List<Snapshot> expired, TableMetadata table) {
        storage.metrics().expiredSnapshots().increment(expired.size());
        return inBackground(deletionLane(table), "The files of expired snapshots were not deleted", () -> {
            // Another engine may have added files that lie elsewhere, and are not Tarn's to delete.
            storage.delete(Reachable.onlyFrom(expired, table, storage.io()).stream()
                    .filter(file -> file.startsWith(table.location() + "/"))
                    .toList());
        });
    }

    Storage storage() {
        return storage;
    }

    /** Small merges do not wait for large rewrites. */
    Lane compactionLane(boolean quick) {
        return quick ? quickCompactions : longCompactions;
    }

    private Lane deletionLane(TableMetadata table) {
        return deletions.get(Math.floorMod(table.location().hashCode(), DELETION_LANES));
    }

    private void removeOrphans(TableMetadata table, Set<String> unnamed) {
        long cutoff = Instant.now().minus(ORPHAN_AGE).toEpochMilli();
        var old = new ArrayList<String>();
        for (var folder : List.of(Layout.dataFolder(table.location()), table.location() + "/metadata")) {
            warehouse.list(folder).forEach(file -> {
                if (file.createdAtMillis() < cutoff && !unnamed.contains(fileName(file.location()))) {
                    old.add(file.location());
                }
            });
        }
        if (!old.isEmpty() && mayDeleteFrom(table)) {
            var named = fileNames(Reachable.all(table, storage.io()));
            old.removeIf(file -> named.contains(fileName(file)));
            storage.delete(old);
            storage.metrics().orphans().increment(old.size());
        }
    }

    static boolean mayDeleteFrom(TableMetadata table) {
        return table.propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    }

    private CompletableFuture<Nothing> inBackground(Lane lane, String whenFailed, Runnable work) {
        return lane.run(work).exceptionally(failure -> {
            storage.metrics().maintenanceFailures().increment();
            LOG.warn(whenFailed, failure);
            return Nothing.NOTHING;
        });
    }

    /** Engines spell one location in several ways, so files are compared by their names alone. */
    private static Set<String> fileNames(Collection<String> locations) {
        return locations.stream().map(Maintenance::fileName).collect(toSet());
    }

    private static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
