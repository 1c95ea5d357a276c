package io.tarn.cdc.snapshot;

import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.table.Projection;
import io.tarn.common.batch.Batch;
import io.tarn.common.json.Json;
import io.tarn.common.stream.WriterEndpoints;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One table to be read, where its rows go, and how far the reading has come. */
public final class TableRead {
    /** Takes the rows of a table, a chunk at a time. Several threads call it, each for chunks of its own. */
    public interface Destination {
        /** The markers of the first chunks, if an earlier attempt left them. */
        List<String> open();

        Chunk chunk(int number);
    }

    /** One whose chunks other instances can write too. */
    public interface Shared extends Destination {
        WriterEndpoints.ChunkPlace placeOf(int chunk);

        void noteWrittenElsewhere(long rows, boolean unmapped);
    }

    public interface Chunk {
        void write(Batch batch);

        void end(String marker);
    }

    /**
     * @param upTo the chunk's upper bound
     * @param readBefore the chunk holds no change from after this mark
     * @param exact whether it holds all changes up to that mark, too
     */
    record Marker(List<String> upTo, long rows, long readBefore, boolean exact) {}

    final Projection projection;
    final TableSize size;
    final Destination destination;
    private final LongAdder rows = new LongAdder();
    private final AtomicLong readBefore = new AtomicLong();
    private volatile boolean exact;
    private volatile boolean cancelled;
    private volatile @Nullable RuntimeException failure;

    public TableRead(Projection projection, TableSize size, Destination destination) {
        this.projection = projection;
        this.size = size;
        this.destination = destination;
    }

    /** For rows that are only looked at. */
    public static Destination to(Consumer<Batch> rows) {
        return new Destination() {
            @Override
            public List<String> open() {
                return List.of();
            }

            @Override
            public Chunk chunk(int number) {
                return new Chunk() {
                    @Override
                    public void write(Batch batch) {
                        rows.accept(batch);
                    }

                    @Override
                    public void end(String marker) {}
                };
            }
        };
    }

    public long estimatedRows() {
        return size.rows();
    }

    public long rows() {
        return rows.sum();
    }

    /** The rows hold no change from after this mark. */
    public long readBefore() {
        return readBefore.get();
    }

    /** Whether the rows are exactly those of {@link #readBefore}. */
    public boolean isExact() {
        return exact;
    }

    /** Why the table could not be read. The other tables are read all the same, since DDL may be the cause. */
    public @Nullable RuntimeException failure() {
        return failure;
    }

    public void cancel() {
        cancelled = true;
    }

    boolean isCancelled() {
        return cancelled;
    }

    void fail(RuntimeException cause) {
        if (!cancelled) {
            failure = cause;
            cancelled = true;
        }
    }

    /** Counts the chunks that an earlier attempt left, and returns their upper bounds. */
    List<List<String>> resume() {
        var markers = destination.open().stream()
                .map(json -> Json.read(json, Marker.class))
                .toList();
        markers.forEach(marker -> {
            count(marker.rows());
            ended(marker);
        });
        return markers.stream().map(Marker::upTo).toList();
    }

    void count(long more) {
        rows.add(more);
    }

    void ended(Marker marker) {
        readBefore.accumulateAndGet(marker.readBefore, Math::max);
        exact = marker.exact;
    }
}
