package io.tarn.writer.parquet;

import io.tarn.common.batch.Vector;

/**
 * A decoded page, of data or of a dictionary.
 *
 * @param values one for each pair of levels, null where there is no value
 * @param repetitions empty unless the column is nested, as are the definitions
 * @param end where the next page starts in the file
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Page(Vector values, int[] repetitions, int[] definitions, long end) {
    private static final int OVERHEAD = 256;

    long roughHeapBytes() {
        return OVERHEAD + values.byteSize() * 3 / 2 + 2L * Integer.BYTES * repetitions.length;
    }
}
