package io.tarn.writer.load;

import static java.util.Objects.requireNonNullElseGet;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.DataFileWriter;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import io.tarn.writer.table.RowBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one chunk: straight to files, or through a buffer if its rows must be sorted by partition. */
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
    private @Nullable DataFileWriter direct;
    private @Nullable RowBuffer buffer;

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
            if (direct != null && !needed.equals(layout)) {
                flush();
            }
            layout = needed;
            if (layout.spec().fields().isEmpty()) {
                direct = requireNonNullElseGet(direct, () -> DataFileWriter.unpartitioned(layout, drafts, storage));
                direct.write(batch, Selection.all(batch.size()));
            } else {
                buffer(batch);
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

    private void buffer(Batch batch) {
        buffer =
                requireNonNullElseGet(buffer, () -> new RowBuffer(layout.shape().fields()));
        buffer.add(batch, Selection.all(batch.size()));
        memory.hold(buffer.byteSize());
        if (memory.mustSpill()) {
            storage.metrics().spills().increment();
            flush();
        }
    }

    private void flush() {
        if (direct != null) {
            files.addAll(direct.finish());
            direct = null;
        }
        if (buffer != null) {
            files.addAll(buffer.write(layout, drafts, storage));
            buffer = null;
            memory.hold(0);
        }
    }

    private void abandon() {
        sequence.end();
        buffer = null;
        memory.hold(0);
        try (var _ = direct) {
            direct = null;
        } catch (RuntimeException _) {
            // The file is of no use anyway, and is deleted next.
        }
        drafts.deleteAll();
    }
}
