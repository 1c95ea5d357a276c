package io.tarn.query.clickhouse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads ClickHouse's RowBinary format, which is little-endian and has nothing between values. */
public final class RowBinary {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int LONGEST_VALUE = 256 << 20;

    private final InputStream source;
    private byte[] buffer = new byte[256 << 10];
    private int at;
    private int end;
    private long dropped;

    public RowBinary(InputStream source) {
        this.source = source;
    }

    public boolean hasMore() {
        return at < end || fill(1);
    }

    public long consumed() {
        return dropped + at;
    }

    /** The array that {@link #take} points into. Reading may replace it. */
    public byte[] bytes() {
        return buffer;
    }

    /** Passes over the next bytes, and returns where they start. */
    public int take(int count) {
        if (end - at < count && !fill(count)) {
            throw new TarnException(ErrorCode.CLICKHOUSE_ERROR, "ClickHouse's answer ended within a row. Try again.");
        }
        at += count;
        return at - count;
    }

    public byte int8() {
        int start = take(1);
        return buffer[start];
    }

    public short int16() {
        int start = take(Short.BYTES);
        return (short) ((buffer[start] & 0xFF) | (buffer[start + 1] << 8));
    }

    public int int32() {
        int start = take(Integer.BYTES);
        return (int) INT.get(buffer, start);
    }

    public long int64() {
        int start = take(Long.BYTES);
        return (long) LONG.get(buffer, start);
    }

    public int length() {
        long length = 0;
        byte next;
        int shift = 0;
        do {
            next = int8();
            length |= (next & 0x7FL) << shift;
            shift += 7;
        } while (next < 0);
        if (length > LONGEST_VALUE) {
            throw new TarnException(ErrorCode.TOO_LARGE, "the SQL gives a value of over 256 MiB. Make it smaller.");
        }
        return (int) length;
    }

    private int read() {
        try {
            return source.read(buffer, end, buffer.length - end);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean fill(int count) {
        var roomy = count > buffer.length ? new byte[count] : buffer;
        System.arraycopy(buffer, at, roomy, 0, end - at);
        buffer = roomy;
        dropped += at;
        end -= at;
        at = 0;
        while (end < count) {
            int read = read();
            if (read < 0) {
                return false;
            }
            end += read;
        }
        return true;
    }
}
