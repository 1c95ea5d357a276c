package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.writer.commit.TableUpdate;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.table.TableRows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** One table's compaction and expiry, and the chores that users ask for. They ride on the table's commits. */
public final class Upkeep {
    private static final Duration IDLE_AFTER = Duration.ofSeconds(60);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    private final Maintenance maintenance;
    private final Expiry expiry;
    private final Orders orders;
    private @Nullable Compaction compaction;
    private boolean hasCommitted;
    private Instant lastChange;
    private Instant pausedUntil = Instant.MIN;

    /** The last one to find nothing to do in the files as they are. */
    private @Nullable CompactionPolicy satisfied;

    public Upkeep(Maintenance maintenance) {
        this.maintenance = maintenance;
        expiry = new Expiry(maintenance);
        orders = new Orders(maintenance);
        lastChange = maintenance.now();
    }

    /** Completes after the commit that ends the chore. */
    public CompletableFuture<Nothing> order(Chore chore) {
        return orders.add(chore);
    }

    public boolean isDue() {
        return (compaction != null && compaction.hasFinishedPart()) || expiry.isDue() || orders.areDue();
    }

    /** Whether a user waits for the next commit. */
    public boolean isAwaited() {
        return orders.areDue();
    }

    /**
     * Adds all that is due to a commit.
     *
     * @param rows whose own changes must be in the update already; null if there are none to compact
     */
    public void addTo(TableUpdate update, @Nullable TableRows rows, Set<Long> behindSince, Predicate<Long> held) {
        if (rows != null) {
            boolean compacted = swapInCompacted(rows);
            if (orders.swapInRewritten(rows) || compacted) {
                update.replace(rows);
                Milestone.COMPACTION.mark(update.draft(), maintenance.now());
            }
        }
        orders.applyEdits(chore -> {
            if (chore instanceof Chore.Edit edit) {
                edit.applyTo(update.draft());
            } else {
                expiry.forgetHistory(update);
            }
        });
        expiry.thin(update.draft(), behindSince, held);
    }

    /**
     * After every commit of the stream.
     *
     * @param rows null if the table is to be left as it is
     */
    public void committed(TableMetadata table, @Nullable TableRows rows, boolean changed) {
        var now = maintenance.now();
        expiry.committed(table);
        orders.committed(table, rows, this::cancelCompaction);
        hasCommitted = true;
        if (changed) {
            lastChange = now;
            satisfied = null;
        }
        var policy = now.isBefore(lastChange.plus(IDLE_AFTER)) ? CompactionPolicy.BUSY : CompactionPolicy.IDLE;
        if (rows != null && !policy.equals(satisfied) && !now.isBefore(pausedUntil)) {
            if (policy.equals(CompactionPolicy.IDLE) && hasPositionDeletes(table)) {
                // An earlier session may have ended before it came to these.
                rows.files();
            }
            start(policy, rows);
            satisfied = compaction == null ? policy : null;
        }
    }

    /** For when the files under rewrite are no longer the table's, or its columns change. */
    public void startAgain() {
        cancelCompaction();
        orders.startAgain();
    }

    public void stop() {
        cancelCompaction();
        orders.failAll(Sequence.broken("the table's session has ended"));
    }

    private boolean swapInCompacted(TableRows rows) {
        if (!hasCommitted && !rows.replacesAll()) {
            start(CompactionPolicy.OVERDUE, rows);
            Optional.ofNullable(compaction).ifPresent(Compaction::await);
        }
        var round = compaction;
        if (round == null || !round.isOf(rows)) {
            cancelCompaction();
            return false;
        }
        boolean swapped = round.swapInFinished(rows.drafts());
        if (round.hasFailed()) {
            pausedUntil = maintenance.now().plus(PAUSE_AFTER_FAILURE);
        }
        if (round.hasFailed() || round.isOver()) {
            cancelCompaction();
        }
        return swapped;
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

    private void cancelCompaction() {
        if (compaction != null) {
            compaction.cancel();
            compaction = null;
            satisfied = null;
        }
    }

    private static boolean hasPositionDeletes(TableMetadata table) {
        return SnapshotFacts.total(table, SnapshotSummary.TOTAL_POS_DELETES_PROP) > 0
                && SnapshotFacts.total(table, SnapshotSummary.TOTAL_EQ_DELETES_PROP) == 0;
    }
}
