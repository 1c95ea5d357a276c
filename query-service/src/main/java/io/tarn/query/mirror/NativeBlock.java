package io.tarn.query.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.batch.Vector;
import io.tarn.query.clickhouse.Quote;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Columns for ClickHouse's Native format. Blocks with the same columns can follow each other in one insert. */
final class NativeBlock {
    private static final int LONGEST_LENGTH = 5;
    private static final Wire NUMBER = Wire.of("long");
    private static final Wire FLAG = Wire.of("boolean");

    record Heading(String name, String type) {}

    private final int rows;
    private final List<Heading> headings = new ArrayList<>();
    private final List<Consumer<ByteBuffer>> writers = new ArrayList<>();
    private long byteSize = 2 * LONGEST_LENGTH;

    NativeBlock(int rows) {
        this.rows = rows;
    }

    /** A subquery with one column, named "value". */
    static String asQuery(Wire wire, Vector values) {
        var block = new NativeBlock(values.size());
        block.addValues("value", wire, false, values);
        return "(SELECT value FROM format(Native, %s, base64Decode('%s')))"
                .formatted(
                        Quote.text("value " + wire.name()),
                        US_ASCII.decode(Base64.getEncoder()
                                .encode(block.encode(ByteBuffer.allocate(0)).flip())));
    }

    int rows() {
        return rows;
    }

    List<Heading> headings() {
        return headings;
    }

    /** At most. */
    long byteSize() {
        return byteSize;
    }

    /** @param nullable if not, a null is sent as zero */
    void addValues(String name, Wire wire, boolean nullable, Vector values) {
        long bytes = wire.width() == 0 ? values.byteSize() + 2L * rows : (wire.width() + 1L) * rows;
        add(name, nullable ? wire.nullableName() : wire.name(), bytes, out -> {
            if (nullable && !wire.isArray()) {
                writeFlags(values.hasNulls() ? values::isNull : null, out);
            }
            wire.write(values, out);
        });
    }

    void addNullTexts(String name) {
        add(name, Wire.of("string").nullableName(), 2L * rows, out -> {
            fill(1, out);
            fill(0, out);
        });
    }

    void addSeries(String name, long first, int step) {
        add(name, NUMBER.name(), (long) Long.BYTES * rows, out -> {
            for (int row = 0; row < rows; row++) {
                out.putLong(first + (long) row * step);
            }
        });
    }

    /** @param isSet null if none is */
    void addFlags(String name, @Nullable IntPredicate isSet) {
        add(name, FLAG.name(), rows, out -> writeFlags(isSet, out));
    }

    /** The block lies in the array of the buffer that it returns, up to its position. That is the spare one if it is large enough. */
    ByteBuffer encode(ByteBuffer spare) {
        var out = spare.capacity() >= byteSize ? spare.clear() : ByteBuffer.allocate(Math.toIntExact(byteSize * 9 / 8));
        Wire.writeLength(rows, Wire.writeLength(headings.size(), out.order(ByteOrder.LITTLE_ENDIAN)));
        for (int column = 0; column < headings.size(); column++) {
            var heading = headings.get(column);
            for (var text :
                    List.of(heading.name().getBytes(UTF_8), heading.type().getBytes(UTF_8))) {
                Wire.writeLength(text.length, out).put(text);
            }
            writers.get(column).accept(out);
        }
        return out;
    }

    private void add(String name, String type, long bytes, Consumer<ByteBuffer> writer) {
        headings.add(new Heading(name, type));
        writers.add(writer);
        byteSize += 4L * (name.length() + type.length()) + 2 * LONGEST_LENGTH + bytes;
    }

    private void writeFlags(@Nullable IntPredicate isSet, ByteBuffer out) {
        if (isSet == null) {
            fill(0, out);
            return;
        }
        for (int row = 0; row < rows; row++) {
            out.put((byte) (isSet.test(row) ? 1 : 0));
        }
    }

    private void fill(int value, ByteBuffer out) {
        int start = out.arrayOffset() + out.position();
        Arrays.fill(out.array(), start, start + rows, (byte) value);
        out.position(out.position() + rows);
    }
}
