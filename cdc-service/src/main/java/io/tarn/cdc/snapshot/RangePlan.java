package io.tarn.cdc.snapshot;

import io.tarn.cdc.source.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deals out one table's key ranges to the threads that read them. */
final class RangePlan {
    private static final long CHUNK_ROWS = Long.getLong("tarn.snapshot.chunkRows", 500_000);
    private static final long CHUNK_BYTES = 256 << 20;

    record Piece(int number, String condition, List<String> upTo) {}

    final TableRead read;
    private final Source source;
    private @Nullable KeyRanges ranges;

    RangePlan(Source source, TableRead read) {
        this.source = source;
        this.read = read;
    }

    boolean hasSeveralPieces() {
        return read.size.rows() > chunkRows();
    }

    /** Null when the table is covered, cancelled or has failed. */
    synchronized @Nullable Piece next() {
        if (read.isCancelled()) {
            return null;
        }
        try {
            if (ranges == null) {
                ranges = new KeyRanges(
                        source, read.projection.definition(), read.size.rows(), chunkRows(), read.resume());
            }
            var range = ranges.next();
            return range == null ? null : new Piece(range.number(), ranges.condition(range), range.upTo());
        } catch (RuntimeException e) {
            read.fail(e);
            return null;
        }
    }

    private long chunkRows() {
        long bytesPerRow = Math.max(1, read.size.bytes() / Math.max(1, read.size.rows()));
        return Math.clamp(CHUNK_BYTES / bytesPerRow, 1, CHUNK_ROWS);
    }
}
