package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.table.TableRows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The chores that wait for one table's commits. */
final class Orders {
    private final Maintenance maintenance;
    private final Deque<Order<Chore.Rewriting>> rewritings = new ArrayDeque<>();
    private final Deque<Order<Chore>> edits = new ArrayDeque<>();
    private final List<Order<Chore>> inThisCommit = new ArrayList<>();

    /** That of the first rewriting, once it has begun. */
    private @Nullable Compaction compaction;

    private record Order<C extends Chore>(C chore, CompletableFuture<Nothing> done) {}

    Orders(Maintenance maintenance) {
        this.maintenance = maintenance;
    }

    CompletableFuture<Nothing> add(Chore chore) {
        var done = new CompletableFuture<Nothing>();
        if (chore instanceof Chore.Rewriting rewriting) {
            rewritings.add(new Order<>(rewriting, done));
        } else {
            edits.add(new Order<>(chore, done));
        }
        return done;
    }

    boolean areDue() {
        return !edits.isEmpty() || (compaction == null ? !rewritings.isEmpty() : compaction.hasFinishedPart());
    }

    /** A chore that is refused does not fail the commit. */
    void applyEdits(Consumer<Chore> apply) {
        for (Order<Chore> order; (order = edits.poll()) != null; ) {
            inThisCommit.add(order);
            try {
                apply.accept(order.chore());
            } catch (TarnException refusal) {
                order.done().completeExceptionally(refusal);
            }
        }
    }

    boolean swapInRewritten(TableRows rows) {
        if (compaction == null || !compaction.isOf(rows)) {
            startAgain();
            return false;
        }
        boolean swapped = compaction.swapInFinished(rows.drafts());
        if (compaction.hasFailed()) {
            failRewriting(new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "some of the table's files could not be rewritten. Tarn's log has the cause."));
        }
        return swapped;
    }

    /**
     * @param rows null while the table is being loaded again
     * @param freeFiles ends the rewrites that are under way unasked, since they may keep rows that are deleted by now
     */
    void committed(TableMetadata table, @Nullable TableRows rows, Runnable freeFiles) {
        inThisCommit.forEach(order -> order.done().complete(Nothing.NOTHING));
        inThisCommit.clear();
        if (compaction == null && !rewritings.isEmpty()) {
            freeFiles.run();
            try {
                compaction = start(rewritings.getFirst().chore(), table, rows);
            } catch (TarnException refusal) {
                failRewriting(refusal);
            }
        }
        if (compaction != null && compaction.isOver()) {
            compaction = null;
            rewritings.removeFirst().done().complete(Nothing.NOTHING);
        }
    }

    /** For when the files under rewrite are no longer the table's, or its columns change. */
    void startAgain() {
        if (compaction != null) {
            compaction.cancel();
            compaction = null;
        }
    }

    void failAll(TarnException reason) {
        startAgain();
        for (var orders : List.of(rewritings, edits, inThisCommit)) {
            orders.forEach(order -> order.done().completeExceptionally(reason));
            orders.clear();
        }
    }

    private Compaction start(Chore.Rewriting chore, TableMetadata table, @Nullable TableRows rows) {
        if (rows == null) {
            throw new TarnException(
                    ErrorCode.CONFLICT, "the table is being loaded again. Ask again when that load has ended.");
        }
        var files = rows.files();
        var started = new Compaction(files, maintenance);
        started.add(
                switch (chore) {
                    case COMPACT -> FullCompaction.ofSmallAndDeleted(files.all());
                    case SCRUB -> FullCompaction.ofOldValues(files.all(), table);
                },
                rows.layout());
        return started;
    }

    private void failRewriting(TarnException reason) {
        startAgain();
        rewritings.removeFirst().done().completeExceptionally(reason);
    }
}
