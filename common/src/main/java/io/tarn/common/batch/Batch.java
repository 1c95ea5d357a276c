package io.tarn.common.batch;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows in columnar form.
 *
 * @param columns one for each field of the table, all of one size
 * @param unmapped for each row, null or the value of {@link Unmapped#COLUMN}; absent if no row has one
 */
public record Batch(List<Vector> columns, @Nullable BytesVector unmapped) {
    /** A batch is sent when it reaches either size. */
    public static final int FULL_ROWS = 8192;

    public static final int FULL_BYTES = 2 << 20;

    public int size() {
        return columns.getFirst().size();
    }

    public Vector column(int index) {
        return columns.get(index);
    }

    public long byteSize() {
        long bytes = unmapped == null ? 0 : unmapped.byteSize();
        for (Vector column : columns) {
            bytes += column.byteSize();
        }
        return bytes;
    }

    /** The source's text for the row's values that their columns cannot hold, by column name. */
    public Map<String, String> unmappedValues(int row) {
        return unmapped == null || unmapped.isNull(row) ? Map.of() : Unmapped.parse(unmapped.text(row));
    }
}
