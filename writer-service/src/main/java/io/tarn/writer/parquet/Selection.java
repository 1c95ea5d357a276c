package io.tarn.writer.parquet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.Vector;
import java.util.stream.IntStream;

/** Some rows of a batch: those at {@code rows[from]} up to, but not including, {@code rows[to]}. */
@SuppressWarnings("ArrayRecordComponent") // A view that is never compared.
public record Selection(int[] rows, int from, int to) {
    private static final int[] IN_ORDER =
            IntStream.range(0, 2 * Batch.FULL_ROWS).toArray();

    public static Selection all(int size) {
        return new Selection(
                size <= IN_ORDER.length ? IN_ORDER : IntStream.range(0, size).toArray(), 0, size);
    }

    public int size() {
        return to - from;
    }

    /** Appends the selected values to a vector of the same type. */
    public void copy(Vector source, Vector target) {
        for (int index = from; index < to; index++) {
            target.appendFrom(source, rows[index]);
        }
    }
}
