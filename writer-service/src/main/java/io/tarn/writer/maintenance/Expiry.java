package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.writer.commit.MetadataDraft;
import io.tarn.writer.commit.TableUpdate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Takes one table's unneeded snapshots out of a commit's metadata, and has their files deleted once it has landed. */
final class Expiry {
    private static final Duration INTERVAL = Duration.ofSeconds(20);

    /** However quickly commits come, the metadata grows by no more than this between two rounds. */
    private static final int MOST_NEW_SNAPSHOTS = 10;

    private final Maintenance maintenance;
    private List<Snapshot> expired = List.of();
    private CompletableFuture<Nothing> search = CompletableFuture.completedFuture(Nothing.NOTHING);
    private Instant next;
    private int snapshotsLeft;

    Expiry(Maintenance maintenance) {
        this.maintenance = maintenance;
        next = maintenance.now();
    }

    boolean isDue() {
        return !maintenance.now().isBefore(next);
    }

    void thin(MetadataDraft draft, Set<Long> behindSince, Predicate<Long> held) {
        boolean grown = draft.current().snapshots().size() >= snapshotsLeft + MOST_NEW_SNAPSHOTS;
        if (!(isDue() || grown) || !search.isDone() || !expired.isEmpty()) {
            return;
        }
        var now = maintenance.now();
        next = now.plus(INTERVAL);
        if (Maintenance.mayDeleteFrom(draft.current())) {
            Thinning.lapsedReferences(draft.current(), now)
                    .forEach(name -> draft.change(builder -> builder.removeRef(name)));
            remove(
                    Thinning.unneeded(draft.current(), behindSince, now).stream()
                            .filter(snapshot -> !held.test(snapshot.snapshotId()))
                            .toList(),
                    draft);
        }
        snapshotsLeft = draft.current().snapshots().size();
    }

    /** The manifests go too, since they keep the bounds and partition values of files that have left the table. */
    void forgetHistory(TableUpdate update) {
        var draft = update.draft();
        Purge.checkPossible(draft.current());
        update.rewriteManifests();
        var current = draft.current().currentSnapshot();
        remove(
                draft.current().snapshots().stream()
                        .filter(snapshot -> !snapshot.equals(current))
                        .toList(),
                draft);
        Milestone.PURGE.mark(draft, maintenance.now());
        draft.forgetEarlierMetadata();
    }

    void committed(TableMetadata table) {
        if (!expired.isEmpty()) {
            search = maintenance.deletions().add(expired, table);
            expired = List.of();
        }
    }

    private void remove(List<Snapshot> snapshots, MetadataDraft draft) {
        if (!snapshots.isEmpty()) {
            expired = Stream.concat(expired.stream(), snapshots.stream()).toList();
            draft.change(builder -> builder.removeSnapshots(snapshots));
            Milestone.EXPIRY.mark(draft, maintenance.now());
            draft.shedManifestLists();
        }
    }
}
