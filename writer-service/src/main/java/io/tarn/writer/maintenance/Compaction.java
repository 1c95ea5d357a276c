package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.toSet;

import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.FileSet;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import io.tarn.writer.table.Rewrite;
import io.tarn.writer.table.TableRows;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rewriting of a table's files in the background. A later commit takes up whatever is finished by then. */
final class Compaction {
    private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);
    private static final long QUICK_BYTES = 8 << 20;

    private final FileSet files;
    private final Maintenance maintenance;
    private final Deque<Part> parts = new ArrayDeque<>();
    private volatile boolean cancelled;

    private record Part(boolean quick, Rewrite rewrite, Drafts drafts, CompletableFuture<Boolean> succeeded) {}

    Compaction(FileSet files, Maintenance maintenance) {
        this.files = files;
        this.maintenance = maintenance;
    }

    /** Takes no more for a lane on which it is still waiting, so small merges go on beside a large rewrite. */
    void add(List<List<LiveFile>> groups, Layout layout) {
        var busy = parts.stream().map(Part::quick).collect(toSet());
        for (var group : groups) {
            boolean quick = group.stream()
                            .mapToLong(file -> file.data().fileSizeInBytes())
                            .sum()
                    <= QUICK_BYTES;
            if (busy.contains(quick)) {
                continue;
            }
            var rewrite = new Rewrite(files, group, layout, maintenance.storage());
            var drafts = new Drafts(maintenance.storage());
            var lane = maintenance.compactionLane(quick);
            parts.add(
                    new Part(quick, rewrite, drafts, lane.submit(() -> write(rewrite, drafts, maintenance.storage()))));
        }
    }

    boolean isOf(TableRows rows) {
        return rows.filesIfRead().filter(files::equals).isPresent();
    }

    boolean hasFinishedPart() {
        return parts.stream().anyMatch(part -> part.succeeded().isDone());
    }

    boolean hasFailed() {
        return parts.stream().anyMatch(part -> !part.succeeded().getNow(true));
    }

    /** @param into takes over the new files; returns whether there was anything to swap */
    boolean swapInFinished(Drafts into) {
        boolean swapped = false;
        for (var unswapped = parts.iterator(); unswapped.hasNext(); ) {
            var part = unswapped.next();
            if (part.succeeded().getNow(false)) {
                into.takeOver(part.drafts());
                part.rewrite().swapIn();
                unswapped.remove();
                swapped = true;
            }
        }
        return swapped;
    }

    void await() {
        parts.forEach(part -> part.succeeded().join());
    }

    boolean isOver() {
        return parts.isEmpty();
    }

    void cancel() {
        cancelled = true;
        for (Part part : parts) {
            part.rewrite().giveUp();
            var _ = part.succeeded().thenRun(part.drafts()::deleteAll);
        }
        parts.clear();
    }

    private boolean write(Rewrite rewrite, Drafts drafts, Storage storage) {
        try {
            if (!cancelled) {
                rewrite.write(drafts, () -> cancelled);
            }
            return true;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!cancelled) {
                storage.metrics().maintenanceFailures().increment();
                LOG.warn("A compaction failed, and will be tried again", e);
            }
            return false;
        }
    }
}
