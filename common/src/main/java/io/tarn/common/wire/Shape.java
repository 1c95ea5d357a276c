package io.tarn.common.wire;

import static java.util.Objects.requireNonNull;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to take one of Tarn's records or enums apart, and put it together again. */
final class Shape {
    private static final ClassValue<Shape> KNOWN = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return new Shape(type);
        }
    };
    private static final Map<String, Shape> NAMED = new ConcurrentHashMap<>();

    private final String signature;
    private final List<Method> accessors;
    private final @Nullable Constructor<?> constructor;
    private final List<Object> constants;

    private Shape(Class<?> type) {
        if (!isShape(type)) {
            throw new IllegalArgumentException(type + " cannot cross the bus");
        }
        var components = type.isRecord() ? List.of(type.getRecordComponents()) : List.<RecordComponent>of();
        constants = type.isEnum() ? List.of((Object[]) type.getEnumConstants()) : List.of();
        accessors = components.stream().map(RecordComponent::getAccessor).toList();
        accessors.forEach(accessor -> accessor.setAccessible(true));
        constructor = type.isRecord() ? canonical(type, components) : null;
        var parts = Stream.concat(
                components.stream().map(part -> part.getGenericType().getTypeName() + " " + part.getName()),
                constants.stream().map(constant -> ((Enum<?>) constant).name()));
        signature = type.getName() + "#" + parts.toList().hashCode();
    }

    static boolean isShape(Class<?> type) {
        return (type.isRecord() || type.isEnum()) && type.getName().startsWith("io.tarn.");
    }

    static Shape of(Object value) {
        return KNOWN.get(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
    }

    /** Fails unless this build has the type, with the same parts. */
    static Shape named(String signature) {
        return NAMED.computeIfAbsent(signature, _ -> {
            var name = signature.substring(0, signature.indexOf('#'));
            try {
                var shape = KNOWN.get(Class.forName(name, false, Shape.class.getClassLoader()));
                if (shape.signature.equals(signature)) {
                    return shape;
                }
            } catch (ClassNotFoundException _) {
                // As for a type whose parts differ.
            }
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "two members disagree on the message %s. Run the same build of Tarn everywhere.".formatted(name));
        });
    }

    String signature() {
        return signature;
    }

    boolean isEnum() {
        return constructor == null;
    }

    Object constant(int ordinal) {
        return constants.get(ordinal);
    }

    void forEachPart(Object record, Consumer<@Nullable Object> parts) {
        for (Method accessor : accessors) {
            try {
                parts.accept(accessor.invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    Object assemble(Supplier<@Nullable Object> parts) {
        var arguments = new Object[accessors.size()];
        Arrays.setAll(arguments, _ -> parts.get());
        try {
            return requireNonNull(constructor).newInstance(arguments);
        } catch (InvocationTargetException e) {
            throw TarnException.from(e);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Constructor<?> canonical(Class<?> type, List<RecordComponent> components) {
        try {
            var found = type.getDeclaredConstructor(
                    components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
            found.setAccessible(true);
            return found;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
