package io.tarn.common.batch;

import java.util.BitSet;

/** One column of a batch. It grows by appending, and does not change once its batch is sent. */
public abstract sealed class Vector permits LongVector, BytesVector, ListVector, StructVector {
    private final BitSet nulls = new BitSet(0);
    int size;

    public final int size() {
        return size;
    }

    public final boolean isNull(int row) {
        return nulls.get(row);
    }

    public final boolean hasNulls() {
        return !nulls.isEmpty();
    }

    public final void appendNull() {
        nulls.set(size);
        appendZero();
    }

    /** Appends a row of a vector of the same type. */
    public final void appendFrom(Vector source, int row) {
        if (source.isNull(row)) {
            appendNull();
        } else {
            appendValueFrom(source, row);
        }
    }

    /** The memory that the values take. */
    public abstract long byteSize();

    final BitSet nulls() {
        return nulls;
    }

    abstract void appendZero();

    abstract void appendValueFrom(Vector source, int row);

    static int grown(int capacity) {
        return Math.max(16, capacity * 2);
    }
}
