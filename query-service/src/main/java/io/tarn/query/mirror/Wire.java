package io.tarn.query.mirror;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Decimal;
import io.tarn.common.batch.DataType.ListOf;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import io.tarn.query.clickhouse.ExactCast;
import io.tarn.query.clickhouse.RowBinary;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The one place that says which ClickHouse type a column's values travel as, and how their bytes are written and read.
 *
 * @param width the bytes of one value, or 0 if they vary
 */
@SuppressWarnings("ByteBufferBackingArray") // It writes to buffers that NativeBlock allocates.
record Wire(DataType type, String name, int width) {
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+), (\\d+)\\)");
    private static final VarHandle BIG_ENDIAN =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final Map<String, Wire> KNOWN = new ConcurrentHashMap<>();

    /** @param type as a {@link DataType} prints */
    static Wire of(String type) {
        return KNOWN.computeIfAbsent(type, Wire::parse);
    }

    private static Wire parse(String text) {
        var decimal = DECIMAL.matcher(text);
        if (decimal.matches()) {
            var type = new Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
            int width = type.isWide() ? Decimal.WIDE_BYTES : type.precision() > 9 ? Long.BYTES : Integer.BYTES;
            return new Wire(type, "D" + text.substring(1), width);
        }
        if (text.equals("list<float>")) {
            return new Wire(new ListOf(Primitive.FLOAT), "Array(Float32)", 0);
        }
        var type = Primitive.valueOf(text.toUpperCase(Locale.ROOT));
        return switch (type) {
            case BOOLEAN -> new Wire(type, "Bool", 1);
            case INT -> new Wire(type, "Int32", 4);
            case LONG -> new Wire(type, "Int64", 8);
            case FLOAT -> new Wire(type, "Float32", 4);
            case DOUBLE -> new Wire(type, "Float64", 8);
            case DATE -> new Wire(type, "Date32", 4);
            // With a zone of its own, a wall clock's time reads the same in every session.
            case TIMESTAMP, TIMESTAMPTZ -> new Wire(type, "DateTime64(6, 'UTC')", 8);
            case STRING, BINARY -> new Wire(type, "String", 0);
        };
    }

    boolean isTemporal() {
        return type == Primitive.DATE || type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ;
    }

    /** An array cannot be null in ClickHouse. MySQL has no empty vector, so that stands for null. */
    boolean isArray() {
        return type.isNested();
    }

    String nullableName() {
        return ExactCast.nullable(name);
    }

    /** As in the Native format, without the map of nulls. */
    void write(Vector values, ByteBuffer out) {
        int rows = values.size();
        if (values instanceof LongVector longs) {
            writeNumbers(longs, width, out);
        } else if (values instanceof ListVector lists) {
            for (int row = 0; row < rows; row++) {
                out.putLong(lists.end(row));
            }
            writeNumbers((LongVector) lists.elements(), Float.BYTES, out);
        } else if (width == 0) {
            writeStrings((BytesVector) values, out);
        } else {
            var wide = (BytesVector) values;
            for (int row = 0; row < rows; row++) {
                boolean absent = wide.isNull(row);
                out.putLong(absent ? 0 : (long) BIG_ENDIAN.get(wide.bytes(), wide.start(row) + Long.BYTES));
                out.putLong(absent ? 0 : (long) BIG_ENDIAN.get(wide.bytes(), wide.start(row)));
            }
        }
    }

    /** Appends one value of {@link #nullableName}, from RowBinary. */
    void read(RowBinary in, Vector target) {
        if (target instanceof ListVector lists) {
            readArray(in, lists);
        } else if (in.int8() != 0) {
            target.appendNull();
        } else if (target instanceof LongVector longs) {
            longs.append(width == Long.BYTES ? in.int64() : width == Integer.BYTES ? in.int32() : in.int8());
        } else if (width == 0) {
            int length = in.length();
            int start = in.take(length);
            ((BytesVector) target).append(in.bytes(), start, length);
        } else {
            var value = new byte[Decimal.WIDE_BYTES];
            BIG_ENDIAN.set(value, Long.BYTES, in.int64());
            BIG_ENDIAN.set(value, 0, in.int64());
            ((BytesVector) target).append(value);
        }
    }

    static ByteBuffer writeLength(int length, ByteBuffer out) {
        return out.position(writeLength(length, out.array(), out.position()));
    }

    /** Returns where it ends. */
    private static int writeLength(int length, byte[] out, int start) {
        int at = start;
        int rest = length;
        for (; rest >= 0x80; rest >>>= 7) {
            out[at++] = (byte) (rest | 0x80);
        }
        out[at] = (byte) rest;
        return at + 1;
    }

    private static void writeStrings(BytesVector values, ByteBuffer out) {
        var bytes = out.array();
        int at = out.position();
        for (int row = 0; row < values.size(); row++) {
            int length = values.length(row);
            at = writeLength(length, bytes, at);
            System.arraycopy(values.bytes(), values.start(row), bytes, at, length);
            at += length;
        }
        out.position(at);
    }

    private static void readArray(RowBinary in, ListVector lists) {
        int length = in.length();
        for (int left = length; left > 0; left--) {
            ((LongVector) lists.elements()).append(in.int32());
        }
        if (length == 0) {
            lists.appendNull();
        } else {
            lists.endList();
        }
    }

    private static void writeNumbers(LongVector values, int width, ByteBuffer out) {
        var bytes = out.array();
        int start = out.position();
        int rows = values.size();
        if (width == Long.BYTES) {
            for (int row = 0; row < rows; row++) {
                LONGS.set(bytes, start + row * Long.BYTES, values.get(row));
            }
        } else if (width == Integer.BYTES) {
            for (int row = 0; row < rows; row++) {
                INTS.set(bytes, start + row * Integer.BYTES, (int) values.get(row));
            }
        } else {
            for (int row = 0; row < rows; row++) {
                bytes[start + row] = (byte) values.get(row);
            }
        }
        out.position(start + rows * width);
    }
}
