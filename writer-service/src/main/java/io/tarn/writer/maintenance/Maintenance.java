package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Nothing;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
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

    private static final long QUICK_BYTES = 8 << 20;

    private final Storage storage;
    private final Warehouse warehouse;
    private final Supplier<Set<Long>> holds;
    private final InstantSource clock;
    private final Lane quickCompactions = new Lane();
    private final Lane longCompactions = new Lane();
    /** One lane, since finding what to delete reads the manifests that a later expiry deletes. */
    private final Lane deletions = new Lane();

    /** @param holds the ids of the snapshots that other services still need */
    public Maintenance(Storage storage, Warehouse warehouse, Supplier<Set<Long>> holds, InstantSource clock) {
        this.storage = storage;
        this.warehouse = warehouse;
        this.holds = holds;
        this.clock = clock;
    }

    /** Completes when the work given so far is done. */
    public CompletableFuture<Void> settled() {
        return CompletableFuture.allOf(Stream.of(quickCompactions, longCompactions, deletions)
                .map(lane -> lane.run(() -> {}))
                .toArray(CompletableFuture[]::new));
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
    public void removeOrphans(Supplier<Collection<String>> staged, Supplier<Collection<TableMetadata>> tables) {
        inBackground("Orphan files were not removed", () -> {
            var unnamed = new HashSet<>(fileNames(Drafts.all()));
            unnamed.addAll(fileNames(staged.get()));
            tables.get().forEach(table -> removeOrphans(table, unnamed));
            storage.indexes().prune();
        });
    }

    void deleteFilesOf(List<Snapshot> expired, TableMetadata table) {
        storage.metrics().expiredSnapshots().increment(expired.size());
        inBackground("The files of expired snapshots were not deleted", () -> {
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
    Lane compactionLane(List<LiveFile> group) {
        long bytes =
                group.stream().mapToLong(file -> file.data().fileSizeInBytes()).sum();
        return bytes <= QUICK_BYTES ? quickCompactions : longCompactions;
    }

    private void removeOrphans(TableMetadata table, Set<String> unnamed) {
        long cutoff = now().minus(ORPHAN_AGE).toEpochMilli();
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

    private void inBackground(String whenFailed, Runnable work) {
        var _ = deletions.run(work).exceptionally(failure -> {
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
