package io.tarn.common.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Values of any length, end to end in one array. A null row is empty. */
public final class BytesVector extends Vector {
    private static final int GUESSED_VALUE_BYTES = 16;

    private int[] offsets;
    private byte[] bytes;
    private int unfinished;

    public BytesVector(int capacity) {
        offsets = new int[capacity + 1];
        bytes = new byte[capacity * GUESSED_VALUE_BYTES];
    }

    BytesVector(int[] offsets, byte[] bytes) {
        this.offsets = offsets;
        this.bytes = bytes;
    }

    int[] offsets() {
        return offsets;
    }

    /** The array behind all values. An append may replace it. */
    public byte[] bytes() {
        return bytes;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    public byte[] copy(int row) {
        return Arrays.copyOfRange(bytes, offsets[row], offsets[row + 1]);
    }

    public String text(int row) {
        return new String(bytes, start(row), length(row), UTF_8);
    }

    public void append(String text) {
        append(text.getBytes(UTF_8));
    }

    public void append(byte[] value) {
        append(value, 0, value.length);
    }

    public void append(byte[] source, int start, int length) {
        extend(source, start, length);
        endValue();
    }

    /** Adds to a value that is written in pieces, and that {@link #endValue} appends. */
    public void extend(byte[] source, int start, int length) {
        int from = reserve(length);
        System.arraycopy(source, start, bytes, from, length);
    }

    public void extend(int oneByte) {
        int at = reserve(1);
        bytes[at] = (byte) oneByte;
    }

    public void endValue() {
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, grown(offsets.length));
        }
        offsets[size + 1] = offsets[size] + unfinished;
        unfinished = 0;
        size++;
    }

    private int reserve(int length) {
        int from = offsets[size] + unfinished;
        int end = Math.addExact(from, length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, grown(bytes.length)));
        }
        unfinished += length;
        return from;
    }

    @Override
    public long byteSize() {
        return offsets[size] + (long) size * Integer.BYTES;
    }

    @Override
    void appendZero() {
        append(bytes, 0, 0);
    }

    @Override
    void appendValueFrom(Vector source, int row) {
        var from = (BytesVector) source;
        append(from.bytes, from.start(row), from.length(row));
    }
}
