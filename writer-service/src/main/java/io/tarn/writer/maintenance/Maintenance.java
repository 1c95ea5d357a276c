package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Storage;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background work of all tables, on a few lanes so that it never takes the machine. */
public final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final Duration FIRST_ORPHAN_SEARCH = Duration.ofMinutes(30);
    private static final Duration ORPHAN_INTERVAL = Duration.ofHours(24);

    private final Storage storage;
    private final Supplier<Set<Long>> holds;
    private final InstantSource clock;
    private final Orphans orphans;
    private final Deletions deletions;
    private final Lane quickCompactions;
    private final Lane longCompactions;
    private final Lane orphanSearches;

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
        this.holds = holds;
        this.clock = clock;
        orphans = new Orphans(storage, warehouse);
        deletions = new Deletions(storage, this::heldSnapshots, clock, lanes);
        quickCompactions = lanes.get();
        longCompactions = lanes.get();
        orphanSearches = lanes.get();
    }

    /** The same for the tables of another catalog. */
    public Maintenance over(Storage otherStorage, Warehouse warehouse) {
        return new Maintenance(otherStorage, warehouse, holds, clock, Lane::new);
    }

    public Instant now() {
        return clock.instant();
    }

    /** Reads the holds at most once, and only if some snapshot is about to expire. */
    public Predicate<Long> heldSnapshots() {
        var read = new ConcurrentHashMap<Boolean, Set<Long>>();
        return snapshot -> read.computeIfAbsent(true, _ -> holds.get()).contains(snapshot);
    }

    /** Deletes those files of expired snapshots that no reader needs any more. */
    public CompletableFuture<Void> deleteExpiredFiles() {
        return deletions.deleteDue();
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
        var _ = inBackground(orphanSearches, storage, "Orphan files were not removed", () -> {
            var uncommitted = new ArrayList<>(Drafts.all());
            uncommitted.addAll(staged.get());
            var searches = tables.get().stream()
                    .map(table ->
                            deletions.onLaneOf(table.location(), "A table's orphan files were not removed", () -> {
                                var spared = new ArrayList<>(deletions.waitingFiles(table.location()));
                                spared.addAll(uncommitted);
                                orphans.removeOld(table, spared);
                            }));
            CompletableFuture.allOf(searches.toArray(CompletableFuture[]::new)).join();
            storage.indexes().prune();
        });
    }

    Storage storage() {
        return storage;
    }

    Orphans orphans() {
        return orphans;
    }

    Deletions deletions() {
        return deletions;
    }

    /** Small merges do not wait for large rewrites. */
    Lane compactionLane(boolean quick) {
        return quick ? quickCompactions : longCompactions;
    }

    static boolean mayDeleteFrom(TableMetadata table) {
        return table.propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    }

    static CompletableFuture<Nothing> inBackground(Lane lane, Storage storage, String whenFailed, Runnable work) {
        return lane.run(() -> {
            try {
                work.run();
            } catch (RuntimeException | Error failure) {
                storage.metrics().maintenanceFailures().increment();
                LOG.warn(whenFailed, failure);
            }
        });
    }
}
