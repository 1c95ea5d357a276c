package io.tarn.common.batch;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A vector as bytes, for the way to another process. */
public final class VectorBytes {
    private static final byte NARROW_LONGS = 0;
    private static final byte LONGS = 1;
    private static final byte BYTES = 2;
    private static final byte LISTS = 3;
    private static final byte STRUCTS = 4;
    private static final int MOST_HEADER_BYTES = 32;

    private VectorBytes() {}

    public static long mostBytes(Vector vector) {
        return MOST_HEADER_BYTES
                + vector.size() / Byte.SIZE
                + switch (vector) {
                    case LongVector _, BytesVector _ -> vector.byteSize();
                    case ListVector lists -> (long) lists.size() * Integer.BYTES + mostBytes(lists.elements());
                    case StructVector structs ->
                        structs.fields().stream()
                                .mapToLong(VectorBytes::mostBytes)
                                .sum();
                };
    }

    public static void write(Vector vector, ByteBuffer out) {
        var nulls = vector.nulls().toByteArray();
        out.putInt(vector.size()).putInt(nulls.length).put(nulls);
        switch (vector) {
            case LongVector longs -> writeLongs(longs, out);
            case BytesVector values -> {
                int size = values.size();
                out.put(BYTES).asIntBuffer().put(values.offsets(), 0, size + 1);
                skip(out, size + 1, Integer.BYTES).put(values.bytes(), 0, values.start(size));
            }
            case ListVector lists -> {
                write(lists.elements(), out.put(LISTS));
                IntStream.range(0, lists.size()).forEach(row -> out.putInt(lists.end(row)));
            }
            case StructVector structs -> {
                out.put(STRUCTS).putInt(structs.fields().size());
                structs.fields().forEach(field -> write(field, out));
            }
        }
    }

    public static Vector read(ByteBuffer in) {
        int size = in.getInt();
        var nulls = new byte[in.getInt()];
        Vector vector = switch (in.get(nulls).get()) {
            case NARROW_LONGS -> new LongVector(readInts(in, size));
            case LONGS -> {
                var values = new long[size];
                in.asLongBuffer().get(values);
                skip(in, size, Long.BYTES);
                yield new LongVector(values);
            }
            case BYTES -> {
                var offsets = new int[size + 1];
                in.asIntBuffer().get(offsets);
                var bytes = new byte[offsets[size]];
                skip(in, size + 1, Integer.BYTES).get(bytes);
                yield new BytesVector(offsets, bytes);
            }
            case LISTS -> {
                var elements = read(in);
                yield new ListVector(new LongVector(readInts(in, size)), elements);
            }
            case STRUCTS ->
                new StructVector(
                        Stream.generate(() -> read(in)).limit(in.getInt()).toList());
            default -> throw new IllegalArgumentException("these bytes are no vector");
        };
        vector.size = size;
        vector.nulls().or(BitSet.valueOf(nulls));
        return vector;
    }

    /** Most columns fit 32 bits, which halves what is encrypted and sent. */
    private static void writeLongs(LongVector longs, ByteBuffer out) {
        var values = longs.values();
        int size = longs.size();
        var narrow = new int[size];
        int row = 0;
        for (; row < size && (int) values[row] == values[row]; row++) {
            narrow[row] = (int) values[row];
        }
        if (row == size) {
            out.put(NARROW_LONGS).asIntBuffer().put(narrow);
            skip(out, size, Integer.BYTES);
        } else {
            out.put(LONGS).asLongBuffer().put(values, 0, size);
            skip(out, size, Long.BYTES);
        }
    }

    private static long[] readInts(ByteBuffer in, int size) {
        var narrow = new int[size];
        in.asIntBuffer().get(narrow);
        skip(in, size, Integer.BYTES);
        var values = new long[size];
        for (int row = 0; row < size; row++) {
            values[row] = narrow[row];
        }
        return values;
    }

    private static ByteBuffer skip(ByteBuffer buffer, int values, int width) {
        return buffer.position(buffer.position() + values * width);
    }
}
