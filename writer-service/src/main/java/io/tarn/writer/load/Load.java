package io.tarn.writer.load;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.FanOut;
import io.tarn.writer.table.FileCopier;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's whole content, written in chunks beside the stream. Any thread may use it. */
public final class Load implements ChunkWriter.Layouts {
    /** Files times columns. Each takes some 300 bytes of heap until the load is published. */
    private static final int MOST_STATISTICS = 100_000;
    /** About 150,000 for each GiB of heap, which holds them all when the load is published. */
    private static final long MOST_FILES = Runtime.getRuntime().maxMemory() / 7_000;

    private final String stream;
    private final UUID id;
    private final int table;
    private final StagedLoads store;
    private final Storage storage;
    private final Map<Integer, ChunkWriter> writing = new ConcurrentHashMap<>();
    private final Set<Integer> staged = ConcurrentHashMap.newKeySet();
    private final AtomicLong filesStaged = new AtomicLong();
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

    @Override
    public Layout layout() {
        return layout;
    }

    /** Past a limit, small files keep only their key's bounds. Compaction merges them, and so brings back the rest. */
    public List<LiveFile> files() {
        var current = layout;
        var copier = new FileCopier(current.spec());
        int mostInFull = MOST_STATISTICS / current.schema().columns().size();
        var files = new ArrayList<LiveFile>();
        for (int chunk : store.markers(id).keySet()) {
            for (String json : store.files(id, chunk)) {
                requireRoomFor(files.size());
                var file = LoadCodec.readFile(json, current);
                boolean inFull = files.size() < mostInFull || file.fileSizeInBytes() >= LiveFile.SMALL_BYTES;
                files.add(new LiveFile(
                        inFull ? copier.copy(file) : copier.copyWithBounds(file, current.boundsWorthKeeping()),
                        current.spec()));
            }
        }
        return files;
    }

    public CompletableFuture<Nothing> write(int chunk, long sequence, Batch batch) {
        return writer(chunk, sequence).write(sequence, batch);
    }

    public CompletableFuture<Nothing> end(int chunk, long sequence, String marker) {
        var writer = writer(chunk, sequence);
        return writer.end(sequence, files -> {
            stage(new StagedLoads.Chunk(chunk, marker, files));
            writing.remove(chunk, writer);
        });
    }

    /** Takes a chunk that another instance wrote. */
    synchronized void add(StagedLoads.Chunk chunk) {
        requireUnderWay();
        stage(chunk);
    }

    IntSupplier requireUnderWay() {
        var ids = freshIds;
        if (ids == null) {
            throw ended(id);
        }
        return ids;
    }

    /** Takes chunks from now on, and returns the markers of those before the first gap. */
    List<String> open(Layout current, IntSupplier ids) {
        stop();
        filesStaged.set(0);
        save(current);
        var markers = store.markers(id);
        int kept = 0;
        while (markers.containsKey(kept) && isIntact(kept)) {
            staged.add(kept++);
        }
        if (kept < markers.size()) {
            var files = locations(store, id, kept);
            store.removeChunks(id, kept);
            storage.delete(files);
        }
        freshIds = ids;
        return List.copyOf(markers.headMap(kept).values());
    }

    /** Drops the chunks under way, and takes no more. */
    void stop() {
        List<ChunkWriter> cancelled;
        synchronized (this) {
            freshIds = null;
        }
        synchronized (writing) {
            cancelled = List.copyOf(writing.values());
            writing.clear();
        }
        cancelled.stream().map(ChunkWriter::cancel).toList().forEach(CompletableFuture::join);
    }

    /** The list goes first, so that it never names a file that is gone. */
    void drop(Predicate<String> stillNeeded) {
        stop();
        var files = locations(store, id, 0);
        store.remove(id);
        storage.delete(files.stream().filter(stillNeeded.negate()).toList());
    }

    @Override
    public synchronized Layout layoutFitting(Batch batch) {
        var fitting = layout.fitting(batch, requireUnderWay());
        if (!fitting.equals(layout)) {
            save(fitting);
        }
        return fitting;
    }

    static List<String> locations(StagedLoads store, UUID load, int firstChunk) {
        return store.markers(load).tailMap(firstChunk).keySet().stream()
                .flatMap(chunk -> store.files(load, chunk).stream())
                .map(LoadCodec::location)
                .toList();
    }

    static TarnException ended(UUID load) {
        return Sequence.broken("the load %s is not under way".formatted(load));
    }

    /** Another engine may have purged the table, or taken the files for orphans. The oldest would be gone first. */
    private boolean isIntact(int chunk) {
        return store.files(id, chunk).stream()
                .limit(1)
                .map(LoadCodec::location)
                .allMatch(file -> storage.io().newInputFile(file).exists());
    }

    private void stage(StagedLoads.Chunk chunk) {
        var earlier = staged.add(chunk.number()) ? List.<String>of() : store.files(id, chunk.number());
        store.saveChunk(id, chunk);
        storage.delete(earlier.stream().map(LoadCodec::location).toList());
        requireRoomFor(filesStaged.addAndGet(chunk.files().size() - earlier.size()));
    }

    private void requireRoomFor(long files) {
        if (files > MOST_FILES) {
            throw FanOut.tooFine(layout, MOST_FILES);
        }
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
