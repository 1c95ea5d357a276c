package io.tarn.writer.load;

import static java.util.Objects.requireNonNullElseGet;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.FanOut;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one chunk's batches, in order and within the memory budget. */
final class ChunkWriter {
    /** A load's layout, which gains a column when a batch first has unmapped values. */
    interface Layouts {
        Layout layout();

        Layout layoutFitting(Batch batch);
    }

    private final Lane lane = new Lane();
    private final Sequence sequence = new Sequence();
    private final Layouts load;
    private final Storage storage;
    private final Drafts drafts;
    private final MemoryBudget.Share memory;
    private final List<LiveFile> files = new ArrayList<>();
    private Layout layout;
    private @Nullable FanOut rows;

    ChunkWriter(Layouts load, Storage storage) {
        this.load = load;
        this.storage = storage;
        drafts = new Drafts(storage);
        memory = storage.budget().newShare();
        layout = load.layout();
    }

    CompletableFuture<Nothing> write(long number, Batch batch) {
        return step(number, () -> {
            var needed = load.layoutFitting(batch);
            if (!needed.equals(layout)) {
                flush();
                layout = needed;
            }
            rows = requireNonNullElseGet(rows, () -> new FanOut(layout, drafts, storage));
            rows.write(batch);
            memory.hold(rows.spareBytes());
            if (memory.mustSpill()) {
                storage.metrics().spills().increment();
                flush();
            }
            storage.metrics().loadedRows().increment(batch.size());
        });
    }

    /** @param stage lists the files. They are its own from then on, even if it fails: it may have listed them. */
    CompletableFuture<Nothing> end(long number, Consumer<List<String>> stage) {
        return step(number, () -> {
            flush();
            var listed =
                    files.stream().map(file -> LoadCodec.write(file, layout)).toList();
            sequence.end();
            try {
                stage.accept(listed);
            } finally {
                drafts.release();
            }
        });
    }

    /** Completes once nothing of the chunk is under way. */
    CompletableFuture<Nothing> cancel() {
        return lane.run(this::abandon);
    }

    private CompletableFuture<Nothing> step(long number, Runnable work) {
        return lane.run(() -> {
            try {
                sequence.expect(number);
                work.run();
            } catch (RuntimeException | Error e) {
                abandon();
                throw e;
            }
        });
    }

    private void flush() {
        if (rows != null) {
            files.addAll(rows.finish());
            rows = null;
            memory.hold(0);
        }
    }

    private void abandon() {
        sequence.end();
        if (rows != null) {
            rows.close();
            rows = null;
        }
        memory.hold(0);
        drafts.deleteAll();
    }
}
