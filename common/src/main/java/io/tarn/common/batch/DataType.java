package io.tarn.common.batch;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** A column's type, and the vector that holds its values. Every value may be null. */
public sealed interface DataType {
    Vector newVector(int capacity);

    default Vector nulls(int size) {
        var vector = newVector(size);
        for (int row = 0; row < size; row++) {
            vector.appendNull();
        }
        return vector;
    }

    /** Whether Iceberg can read stored values of this type as the other. */
    default boolean widensTo(DataType other) {
        return equals(other)
                || (!isNested()
                        && !other.isNested()
                        && TypeUtil.isPromotionAllowed(
                                Types.fromPrimitiveString(toString()), Types.fromPrimitiveString(other.toString())));
    }

    default boolean isNested() {
        return !(this instanceof Primitive || this instanceof Decimal);
    }

    /** Each prints as Iceberg names it. */
    enum Primitive implements DataType {
        /** 0 or 1. */
        BOOLEAN,
        INT,
        LONG,
        /** {@link Float#floatToRawIntBits}, sign-extended. */
        FLOAT,
        /** {@link Double#doubleToRawLongBits}. */
        DOUBLE,
        /** Days since 1970 in the proleptic Gregorian calendar. */
        DATE,
        /** Microseconds since 1970 on a wall clock. */
        TIMESTAMP,
        /** Microseconds since 1970 in UTC. */
        TIMESTAMPTZ,
        /** UTF-8. */
        STRING,
        BINARY;

        @Override
        public Vector newVector(int capacity) {
            return this == STRING || this == BINARY ? new BytesVector(capacity) : new LongVector(capacity);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The unscaled value: a long up to 18 digits, else 16 bytes of big-endian two's complement. */
    record Decimal(int precision, int scale) implements DataType {
        public static final int MAX_PRECISION = 38;
        public static final int WIDE_BYTES = 16;
        private static final int MAX_LONG_PRECISION = 18;

        public boolean isWide() {
            return precision > MAX_LONG_PRECISION;
        }

        @Override
        public Vector newVector(int capacity) {
            return isWide() ? new BytesVector(capacity) : new LongVector(capacity);
        }

        public void append(BigInteger unscaled, Vector vector) {
            if (vector instanceof BytesVector wide) {
                var digits = unscaled.toByteArray();
                var bytes = new byte[WIDE_BYTES];
                Arrays.fill(bytes, (byte) (unscaled.signum() < 0 ? -1 : 0));
                System.arraycopy(digits, 0, bytes, WIDE_BYTES - digits.length, digits.length);
                wide.append(bytes);
            } else {
                ((LongVector) vector).append(unscaled.longValueExact());
            }
        }

        public BigDecimal get(Vector vector, int row) {
            return vector instanceof BytesVector wide
                    ? new BigDecimal(new BigInteger(wide.bytes(), wide.start(row), WIDE_BYTES), scale)
                    : BigDecimal.valueOf(((LongVector) vector).get(row), scale);
        }

        @Override
        public String toString() {
            return "decimal(%d, %d)".formatted(precision, scale);
        }
    }

    record ListOf(DataType element) implements DataType {
        @Override
        public Vector newVector(int capacity) {
            return new ListVector(capacity, element.newVector(capacity));
        }

        @Override
        public String toString() {
            return "list<" + element + ">";
        }
    }

    record StructOf(List<Field> fields) implements DataType {
        @Override
        public Vector newVector(int capacity) {
            return new StructVector(fields.stream()
                    .map(field -> field.type().newVector(capacity))
                    .toList());
        }

        @Override
        public String toString() {
            return fields.stream()
                    .map(field -> field.name() + ": " + field.type())
                    .collect(joining(", ", "struct<", ">"));
        }
    }

    /** Held as a list of structs of a key, which is never null, and a value. */
    record MapOf(DataType key, DataType value) implements DataType {
        @Override
        public Vector newVector(int capacity) {
            return new ListVector(
                    capacity, new StructVector(List.of(key.newVector(capacity), value.newVector(capacity))));
        }

        @Override
        public String toString() {
            return "map<%s, %s>".formatted(key, value);
        }
    }
}
