package io.tarn.query.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.batch.Vector;
import io.tarn.query.clickhouse.Quote;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;

/** Columns in ClickHouse's Native format. Blocks with the same columns can follow each other in one insert. */
final class NativeBlock {
    private static final int LONGEST_LENGTH = 5;

    /** @param nullable if not, a null is sent as zero */
    record Part(String name, Wire wire, boolean nullable, Vector values) {
        String type() {
            return nullable ? wire.nullableName() : wire.name();
        }
    }

    private NativeBlock() {}

    /** The block lies in the buffer's array, up to its position. */
    static ByteBuffer of(List<Part> parts) {
        int rows = parts.getFirst().values().size();
        long room = 2 * LONGEST_LENGTH;
        for (var part : parts) {
            int width = part.wire().width();
            room += 4L * (part.name().length() + part.type().length()) + 2 * LONGEST_LENGTH;
            room += width == 0 ? part.values().byteSize() + 2L * rows : (width + 1L) * rows;
        }
        var out = ByteBuffer.allocate(Math.toIntExact(room)).order(ByteOrder.LITTLE_ENDIAN);
        Wire.writeLength(rows, Wire.writeLength(parts.size(), out));
        for (var part : parts) {
            for (var text : List.of(part.name().getBytes(UTF_8), part.type().getBytes(UTF_8))) {
                Wire.writeLength(text.length, out).put(text);
            }
            if (part.nullable() && !part.wire().isArray()) {
                writeNulls(part.values(), out);
            }
            part.wire().write(part.values(), out);
        }
        return out;
    }

    /** A subquery with one column, named "value". */
    static String asQuery(Wire wire, Vector values) {
        var block = of(List.of(new Part("value", wire, false, values)));
        return "(SELECT value FROM format(Native, %s, base64Decode('%s')))"
                .formatted(
                        Quote.text("value " + wire.name()),
                        US_ASCII.decode(Base64.getEncoder().encode(block.flip())));
    }

    private static void writeNulls(Vector values, ByteBuffer out) {
        if (!values.hasNulls()) {
            out.position(out.position() + values.size());
            return;
        }
        for (int row = 0; row < values.size(); row++) {
            out.put((byte) (values.isNull(row) ? 1 : 0));
        }
    }
}
