package io.tarn.writer.load;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's whole content, written in chunks beside the stream. Any thread may use it. */
public final class Load {
    private final String stream;
    private final UUID id;
    private final int table;
    private final StagedLoads store;
    private final Storage storage;
    private final Map<Integer, ChunkWriter> writing = new ConcurrentHashMap<>();
    private final Set<Integer> staged = ConcurrentHashMap.newKeySet();
    private volatile Layout layout;
    /** Null while it takes no chunks. */
    private volatile @Nullable IntSupplier freshIds;

    Load(String stream, UUID id, int table, Layout layout, StagedLoads store, Storage storage) {
        this.stream = stream;
        this.id = id;
        this.table = table;
        this.layout = layout;
        this.store = store;
        this.storage = storage;
    }

    public UUID id() {
        return id;
    }

    public int table() {
        return table;
    }

    public Layout layout() {
        return layout;
    }

    public List<LiveFile> files() {
        return store.chunks(id).stream()
                .flatMap(chunk -> chunk.files().stream())
                .map(json -> LoadCodec.readFile(json, layout))
                .toList();
    }

    public CompletableFuture<Nothing> write(int chunk, long sequence, Batch batch) {
        return writer(chunk, sequence).write(sequence, batch);
    }

    public CompletableFuture<Nothing> end(int chunk, long sequence, String marker) {
        var writer = writer(chunk, sequence);
        return writer.end(sequence, files -> {
            var earlier = staged.add(chunk)
                    ? List.<StagedLoads.Chunk>of()
                    : store.chunks(id).stream()
                            .filter(old -> old.number() == chunk)
                            .toList();
            store.saveChunk(id, new StagedLoads.Chunk(chunk, marker, files));
            storage.delete(LoadCodec.locations(earlier));
            writing.remove(chunk, writer);
        });
    }

    /** Takes chunks from now on, and returns the markers of those before the first gap. */
    List<String> open(Layout current, IntSupplier ids) {
        stop();
        save(current);
        var chunks = store.chunks(id);
        int kept = 0;
        while (kept < chunks.size() && chunks.get(kept).number() == kept && isIntact(chunks.get(kept))) {
            staged.add(kept++);
        }
        if (kept < chunks.size()) {
            store.removeChunks(id, kept);
            storage.delete(LoadCodec.locations(chunks.subList(kept, chunks.size())));
        }
        freshIds = ids;
        return chunks.stream().limit(kept).map(StagedLoads.Chunk::marker).toList();
    }

    /** Drops the chunks under way, and takes no more. */
    void stop() {
        List<ChunkWriter> cancelled;
        synchronized (writing) {
            freshIds = null;
            cancelled = List.copyOf(writing.values());
            writing.clear();
        }
        cancelled.stream().map(ChunkWriter::cancel).toList().forEach(CompletableFuture::join);
    }

    /** The list goes first, so that it never names a file that is gone. */
    void drop(Predicate<String> stillNeeded) {
        stop();
        var files = LoadCodec.locations(store.chunks(id));
        store.remove(id);
        storage.delete(files.stream().filter(stillNeeded.negate()).toList());
    }

    synchronized Layout layoutFitting(Batch batch) {
        var ids = freshIds;
        if (ids == null) {
            throw ended(id);
        }
        var fitting = layout.fitting(batch, ids);
        if (!fitting.equals(layout)) {
            save(fitting);
        }
        return fitting;
    }

    static TarnException ended(UUID load) {
        return Sequence.broken("the load %s is not under way".formatted(load));
    }

    /** Another engine may have purged the table, or taken the files for orphans. The oldest would be gone first. */
    private boolean isIntact(StagedLoads.Chunk chunk) {
        return LoadCodec.locations(List.of(chunk)).stream()
                .limit(1)
                .allMatch(file -> storage.io().newInputFile(file).exists());
    }

    private void save(Layout next) {
        store.save(stream, new StagedLoads.Entry(id, table, LoadCodec.write(next)));
        layout = next;
    }

    /** A chunk that starts again replaces its earlier attempt. */
    private ChunkWriter writer(int chunk, long sequence) {
        synchronized (writing) {
            var writer = writing.get(chunk);
            if (freshIds == null || (writer == null && sequence > 0)) {
                throw ended(id);
            }
            if (writer == null || sequence == 0) {
                var _ = writer == null ? null : writer.cancel();
                writer = new ChunkWriter(this, storage);
                writing.put(chunk, writer);
            }
            return writer;
        }
    }
}
