package io.tarn.common.wire;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote. It makes only Tarn's own records and enums, collections and {@link Leaves}. */
public final class Decoder {
    private final ByteBuffer in;
    private final List<Shape> shapes = new ArrayList<>();

    public Decoder(Packet packet) {
        in = packet.bytes().duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    public Object next() {
        return requireNonNull(read());
    }

    private @Nullable Object read() {
        int tag = in.get();
        return switch (tag) {
            case Tag.NULL -> null;
            case Tag.SHAPE -> readShape();
            case Tag.LIST -> Collections.unmodifiableList(readAll());
            case Tag.SET -> Collections.unmodifiableSet(new LinkedHashSet<>(readAll()));
            case Tag.MAP -> readMap((List<?>) next());
            default -> Leaves.ALL.get(tag - Tag.FIRST_LEAF).reader().apply(in);
        };
    }

    private List<@Nullable Object> readAll() {
        int size = in.getInt();
        var elements = new ArrayList<@Nullable Object>(size);
        while (elements.size() < size) {
            if (in.get(in.position()) == Tag.AGAIN) {
                in.get();
                elements.addAll(Collections.nCopies(in.getInt(), elements.getLast()));
            } else {
                elements.add(read());
            }
        }
        return elements;
    }

    private static Map<Object, Object> readMap(List<?> keysAndValues) {
        var map = new LinkedHashMap<Object, Object>();
        for (int key = 0; key < keysAndValues.size(); key += 2) {
            map.put(keysAndValues.get(key), keysAndValues.get(key + 1));
        }
        return Collections.unmodifiableMap(map);
    }

    private Object readShape() {
        int number = in.getInt();
        if (number < 0) {
            shapes.add(Shape.named(Leaves.text(in)));
        }
        var shape = number < 0 ? shapes.getLast() : shapes.get(number);
        return shape.isEnum() ? shape.constant(in.getInt()) : shape.assemble(this::read);
    }
}
