package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads MySQL's encodings from part of an array. Numbers are little-endian unless the method says otherwise. */
public final class ByteCursor {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes;
    private int position;
    private int limit;

    public ByteCursor(byte[] bytes, int position, int limit) {
        this.bytes = bytes;
        this.position = position;
        this.limit = limit;
    }

    public void reset(byte[] bytes, int position, int limit) {
        this.bytes = bytes;
        this.position = position;
        this.limit = limit;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public void position(int position) {
        this.position = position;
    }

    public int limit() {
        return limit;
    }

    public int remaining() {
        return limit - position;
    }

    public void skip(int length) {
        take(length);
    }

    /**
     * Moves past the bytes and returns where they start.
     *
     * @throws UndecodableException if they reach past the limit
     */
    public int take(int length) {
        int start = position;
        if (length < 0 || length > limit - start) {
            throw new UndecodableException("a value reaches past the end of its row");
        }
        position = start + length;
        return start;
    }

    /** Moves past the bytes and returns a cursor over them. */
    public ByteCursor slice(int length) {
        int start = take(length);
        return new ByteCursor(bytes, start, start + length);
    }

    public int u8() {
        return bytes[take(1)] & 0xFF;
    }

    public int u16() {
        int at = take(2);
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8;
    }

    public int u24() {
        int at = take(3);
        return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16;
    }

    public int i32() {
        return (int) INTS.get(bytes, take(Integer.BYTES));
    }

    public long u32() {
        return Integer.toUnsignedLong(i32());
    }

    public long i64() {
        return (long) LONGS.get(bytes, take(Long.BYTES));
    }

    public long unsigned(int width) {
        int at = take(width);
        long value = 0;
        for (int index = width - 1; index >= 0; index--) {
            value = value << 8 | (bytes[at + index] & 0xFF);
        }
        return value;
    }

    public long bigEndian(int width) {
        int at = take(width);
        long value = 0;
        for (int index = 0; index < width; index++) {
            value = value << 8 | (bytes[at + index] & 0xFF);
        }
        return value;
    }

    public long lengthEncoded() {
        int first = u8();
        return switch (first) {
            case 0xFC -> u16();
            case 0xFD -> u24();
            case 0xFE -> i64();
            default -> first;
        };
    }

    public String text(int length) {
        return new String(bytes, take(length), length, UTF_8);
    }

    public byte[] copy(int length) {
        int start = take(length);
        return Arrays.copyOfRange(bytes, start, start + length);
    }
}
