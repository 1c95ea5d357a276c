package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.writer.commit.MetadataDraft;
import io.tarn.writer.table.TableRows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** One table's compaction and expiry. They ride on the commits of its stream. */
public final class Upkeep {
    private static final Duration EXPIRY_INTERVAL = Duration.ofSeconds(20);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(60);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final Maintenance maintenance;
    private @Nullable Compaction compaction;
    private List<Snapshot> expired = List.of();
    private CompletableFuture<Nothing> deletion = CompletableFuture.completedFuture(Nothing.NOTHING);
    private boolean hasCommitted;
    private Instant lastChange;
    private Instant nextExpiry;
    private Instant pausedUntil = Instant.MIN;
    /** The last one to find nothing to do in the files as they are. */
    private @Nullable CompactionPolicy satisfied;

    public Upkeep(Maintenance maintenance) {
        this.maintenance = maintenance;
        lastChange = maintenance.now();
        nextExpiry = lastChange;
    }

    public boolean isDue() {
        return (compaction != null && compaction.hasFinishedPart())
                || !maintenance.now().isBefore(nextExpiry);
    }

    /** Swaps finished rewrites into the rows, whose own changes must be in a snapshot already. */
    public boolean swapInCompacted(TableRows rows) {
        if (!hasCommitted && !rows.replacesAll()) {
            start(CompactionPolicy.OVERDUE, rows);
            Optional.ofNullable(compaction).ifPresent(Compaction::await);
        }
        var round = compaction;
        if (round == null || !round.isOf(rows)) {
            cancel();
            return false;
        }
        boolean swapped = round.swapInFinished(rows.drafts());
        if (round.hasFailed()) {
            pausedUntil = maintenance.now().plus(PAUSE_AFTER_FAILURE);
        }
        if (round.hasFailed() || round.isOver()) {
            cancel();
        }
        return swapped;
    }

    public void expire(MetadataDraft draft, Set<Long> behindSince, Predicate<Long> held) {
        var now = maintenance.now();
        if (now.isBefore(nextExpiry) || !deletion.isDone()) {
            return;
        }
        nextExpiry = now.plus(EXPIRY_INTERVAL);
        if (Maintenance.mayDeleteFrom(draft.current())) {
            expired = Thinning.unneeded(draft.current(), behindSince, now).stream()
                    .filter(snapshot -> !held.test(snapshot.snapshotId()))
                    .toList();
        }
        if (!expired.isEmpty()) {
            draft.change(builder -> builder.removeSnapshots(expired));
            draft.shedManifestLists();
        }
    }

    /**
     * After every commit of the stream.
     *
     * @param rows null if the table is to be left as it is
     */
    public void committed(TableMetadata table, @Nullable TableRows rows, boolean changed) {
        var now = maintenance.now();
        if (!expired.isEmpty()) {
            deletion = maintenance.deleteFilesOf(expired, table);
            expired = List.of();
        }
        hasCommitted = true;
        if (changed) {
            lastChange = now;
            satisfied = null;
        }
        var policy = now.isBefore(lastChange.plus(IDLE_AFTER)) ? CompactionPolicy.BUSY : CompactionPolicy.IDLE;
        if (rows != null && !policy.equals(satisfied) && !now.isBefore(pausedUntil)) {
            start(policy, rows);
            satisfied = compaction == null ? policy : null;
        }
    }

    private void start(CompactionPolicy policy, TableRows rows) {
        var groups = rows.filesIfRead().map(files -> policy.choose(files.all())).orElse(List.of());
        if (!groups.isEmpty()) {
            if (compaction == null) {
                compaction = new Compaction(rows.files(), maintenance);
            }
            compaction.add(groups, rows.layout());
        }
    }

    public void cancel() {
        if (compaction != null) {
            compaction.cancel();
            compaction = null;
        }
    }
}
