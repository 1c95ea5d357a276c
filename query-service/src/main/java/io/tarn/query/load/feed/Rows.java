package io.tarn.query.load.feed;

import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.layer.Column;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Rows in one of the forms that ClickHouse can take. They can be read again, with the same result. */
public sealed interface Rows {
    /** About how large they are when unpacked. */
    long bytes();

    /** What is read in one go. */
    interface Piece {
        /** If ClickHouse might fetch it itself. */
        default Optional<Link> link() {
            return Optional.empty();
        }
    }

    interface Part extends Piece {
        void readTo(RecordSink sink);
    }

    /**
     * A request that is signed for one version of one object, and for a few minutes.
     *
     * @param layout null for Parquet
     */
    record Link(
            URI url, Map<String, String> headers, @Nullable Layout layout) {}

    /** @param types those that are known without looking at the records */
    record Text(List<Part> parts, long bytes, Map<String, String> types) implements Rows {}

    record Parquet(List<ParquetFile> files, long bytes, List<Column> columns) implements Rows {}

    interface ParquetFile extends Piece, ClickHouse.Data {
        String url();
    }

    /**
     * Queries for Tarn's own ClickHouse.
     *
     * @param removed the rows that must leave the target first
     * @param all the rows of the table once the change is made
     * @param key the columns that the table declares as its key
     * @param renamed the new names of the columns that the change renames, by their old ones
     */
    record Query(
            String table,
            String added,
            @Nullable String removed,
            String all,
            Map<String, String> options,
            long bytes,
            List<String> key,
            Map<String, String> renamed)
            implements Rows {}
}
