package io.tarn.cdc.rows;

import io.tarn.cdc.type.BinlogReader;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.common.batch.BatchBuilder;
import java.util.Arrays;
import java.util.BitSet;

/** Where each value of one logged row lies in its event. */
final class RowImage {
    private static final int NULL = -1;
    private static final int ABSENT = -2;

    private final BinlogReader[] readers;
    private final int[] starts;
    private final int[] ends;
    private final ByteCursor value = new ByteCursor(new byte[0], 0, 0);
    private byte[] bytes = new byte[0];

    RowImage(BinlogReader[] readers) {
        this.readers = readers;
        starts = new int[readers.length];
        ends = new int[readers.length];
    }

    void locate(ByteCursor in, BitSet logged) {
        bytes = in.bytes();
        int nulls = in.position();
        int count = logged.cardinality();
        in.skip((count + 7) >> 3);
        for (int column = 0, bit = 0; column < readers.length; column++) {
            if (count < readers.length && !logged.get(column)) {
                starts[column] = ABSENT;
                continue;
            }
            if ((bytes[nulls + (bit >> 3)] & (1 << (bit & 7))) == 0) {
                starts[column] = in.position();
                readers[column].skip(in);
                ends[column] = in.position();
            } else {
                starts[column] = NULL;
            }
            bit++;
        }
    }

    boolean has(int column) {
        return starts[column] != ABSENT;
    }

    boolean hasValue(int column) {
        return starts[column] >= 0;
    }

    /** Appends null for a column that is not in the image. */
    void append(int column, BatchBuilder out, int outColumn) {
        if (hasValue(column)) {
            readers[column].read(value(column), out, outColumn);
        } else {
            out.column(outColumn).appendNull();
        }
    }

    /** Valid until the next call. */
    ByteCursor value(int column) {
        value.reset(bytes, starts[column], ends[column]);
        return value;
    }

    boolean isSame(int column, RowImage other) {
        return (hasValue(column) && other.hasValue(column))
                ? Arrays.equals(
                        bytes, starts[column], ends[column], other.bytes, other.starts[column], other.ends[column])
                : starts[column] == other.starts[column];
    }
}
