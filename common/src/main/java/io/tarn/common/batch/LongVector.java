package io.tarn.common.batch;

import java.util.Arrays;

/** Values of a fixed width up to 64 bits. A null row holds 0. */
public final class LongVector extends Vector {
    private long[] values;

    public LongVector(int capacity) {
        values = new long[capacity];
    }

    LongVector(long[] values) {
        this.values = values;
        size = values.length;
    }

    long[] values() {
        return values;
    }

    public long get(int row) {
        return values[row];
    }

    public void append(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, grown(size));
        }
        values[size++] = value;
    }

    @Override
    public long byteSize() {
        return (long) size * Long.BYTES;
    }

    @Override
    void appendZero() {
        append(0);
    }

    @Override
    void appendValueFrom(Vector source, int row) {
        append(((LongVector) source).values[row]);
    }
}
