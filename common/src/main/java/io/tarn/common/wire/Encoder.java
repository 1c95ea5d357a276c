package io.tarn.common.wire;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.Vector;
import io.tarn.common.batch.VectorBytes;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a message into bytes, by the components of its records. A batch's columns go as arrays. */
public final class Encoder {
    private static final ClassValue<Integer> LEAF_INDEX = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            return Leaves.indexOf(type);
        }
    };

    private final Output out = new Output();
    private final Map<Shape, Integer> shapes = new HashMap<>();

    private Encoder() {}

    /** The values one after another, as {@link Decoder#next} gives them back. */
    public static Packet encode(Object... values) {
        var encoder = new Encoder();
        Stream.of(values).forEach(encoder::write);
        return encoder.out.toPacket();
    }

    /** Whether values of this type can be written, if their parts can. */
    public static boolean knows(Class<?> type) {
        return Shape.isShape(type)
                || Leaves.indexOf(type) >= 0
                || Set.of(List.class, Set.class, Collection.class, Map.class).contains(type);
    }

    private void write(@Nullable Object value) {
        if (value == null) {
            out.writeByte(Tag.NULL);
            return;
        }
        int leaf = LEAF_INDEX.get(value.getClass());
        if (leaf >= 0) {
            out.writeByte(Tag.FIRST_LEAF + leaf);
            Leaves.ALL.get(leaf).write(out, value);
        } else if (value instanceof Collection<?> elements) {
            writeAll(elements);
        } else if (value instanceof Map<?, ?> map) {
            out.writeByte(Tag.MAP);
            writeAll(map.entrySet().stream()
                    .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                    .toList());
        } else {
            writeShape(value);
        }
    }

    private void writeAll(Collection<?> collection) {
        var elements = collection.toArray();
        out.writeByte(collection instanceof Set ? Tag.SET : Tag.LIST);
        out.writeInt(elements.length);
        // One growth instead of many, for the columns of a batch.
        out.room(collection.stream()
                .takeWhile(Vector.class::isInstance)
                .mapToLong(column -> VectorBytes.mostBytes((Vector) column) + 1)
                .sum());
        for (int from = 0; from < elements.length; ) {
            var element = elements[from];
            int to = from + 1;
            while (to < elements.length && element instanceof Enum<?> && element.equals(elements[to])) {
                to++;
            }
            write(element);
            if (to > from + 1) {
                out.writeByte(Tag.AGAIN);
                out.writeInt(to - from - 1);
            }
            from = to;
        }
    }

    @SuppressWarnings("EnumOrdinal") // The signature covers the order of the constants.
    private void writeShape(Object value) {
        var shape = Shape.of(value);
        var number = shapes.putIfAbsent(shape, shapes.size());
        out.writeByte(Tag.SHAPE);
        out.writeInt(requireNonNullElse(number, -1));
        if (number == null) {
            out.writeText(shape.signature());
        }
        if (value instanceof Enum<?> constant) {
            out.writeInt(constant.ordinal());
        } else {
            shape.forEachPart(value, this::write);
        }
    }
}
