package io.tarn.cdc.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Decimal;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import io.tarn.common.problem.TarnException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a source column's values into those of its lake column. */
sealed interface Conversion {
    Pattern DECIMAL = Pattern.compile("decimal ?\\( ?(\\d{1,2}) ?, ?(\\d{1,2}) ?\\)");

    DataType type();

    /** Appends a value that is not null, or appends nothing and returns false if it does not fit. */
    boolean append(DataType from, Vector values, int row, Vector out);

    /** What a user's override asks for. Those that would round are refused. */
    static Conversion to(String wanted, Field column, String table) {
        var type = parse(wanted.strip().toLowerCase(Locale.ROOT));
        var from = column.type();
        if (from.equals(type) || (isTimestamp(from) && isTimestamp(type))) {
            return new Same(requireNonNull(type));
        }
        if (type == Primitive.STRING) {
            return new Text();
        }
        if (type == Primitive.DOUBLE && from == Primitive.FLOAT) {
            return new Widened();
        }
        if (type != null && isExactNumber(from) && isExactNumber(type)) {
            return new ExactNumber(type);
        }
        throw TarnException.invalid(
                ("column '%s' of table '%s' is %s, and cannot become '%s'. Any column can be string, float can be double,"
                                + " timestamp and timestamptz can swap, and boolean, int, long and decimal(p, s) can become each other.")
                        .formatted(column.name(), table, from, wanted));
    }

    record Same(DataType type) implements Conversion {
        @Override
        public boolean append(DataType from, Vector values, int row, Vector out) {
            out.appendFrom(values, row);
            return true;
        }
    }

    record Text() implements Conversion {
        @Override
        public DataType type() {
            return Primitive.STRING;
        }

        @Override
        public boolean append(DataType from, Vector values, int row, Vector out) {
            ((BytesVector) out).append(ValueText.of(from, values, row));
            return true;
        }
    }

    /** SHA-256 in hex, of a binary value's bytes or any other's text. */
    record Hashed() implements Conversion {
        @Override
        public DataType type() {
            return Primitive.STRING;
        }

        @Override
        public boolean append(DataType from, Vector values, int row, Vector out) {
            ((BytesVector) out)
                    .append(hash(
                            from == Primitive.BINARY
                                    ? ((BytesVector) values).copy(row)
                                    : ValueText.of(from, values, row).getBytes(UTF_8)));
            return true;
        }

        static String hash(byte[] clear) {
            try {
                return HexFormat.of()
                        .formatHex(MessageDigest.getInstance("SHA-256").digest(clear));
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    record Widened() implements Conversion {
        @Override
        public DataType type() {
            return Primitive.DOUBLE;
        }

        @Override
        public boolean append(DataType from, Vector values, int row, Vector out) {
            ((LongVector) out)
                    .append(Double.doubleToRawLongBits(Float.intBitsToFloat((int) ((LongVector) values).get(row))));
            return true;
        }
    }

    record ExactNumber(DataType type) implements Conversion {
        @Override
        public boolean append(DataType from, Vector values, int row, Vector out) {
            var value = from instanceof Decimal decimal
                    ? decimal.get(values, row)
                    : BigDecimal.valueOf(((LongVector) values).get(row));
            int scale = type instanceof Decimal decimal ? decimal.scale() : 0;
            if (value.stripTrailingZeros().scale() > scale) {
                return false;
            }
            var unscaled = value.movePointRight(scale).toBigIntegerExact();
            boolean fits = switch (type) {
                case Decimal decimal -> unscaled.abs().compareTo(BigInteger.TEN.pow(decimal.precision())) < 0;
                case Primitive.BOOLEAN -> unscaled.signum() >= 0 && unscaled.bitLength() <= 1;
                case Primitive.INT -> unscaled.bitLength() < Integer.SIZE;
                default -> unscaled.bitLength() < Long.SIZE;
            };
            if (fits && type instanceof Decimal decimal) {
                decimal.append(unscaled, out);
            } else if (fits) {
                ((LongVector) out).append(unscaled.longValue());
            }
            return fits;
        }
    }

    private static @Nullable DataType parse(String text) {
        var decimal = DECIMAL.matcher(text);
        if (decimal.matches()) {
            var type = new Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
            return type.precision() >= Math.max(1, type.scale()) && type.precision() <= Decimal.MAX_PRECISION
                    ? type
                    : null;
        }
        return Arrays.stream(Primitive.values())
                .filter(type -> type.toString().equals(text))
                .findFirst()
                .orElse(null);
    }

    private static boolean isTimestamp(@Nullable DataType type) {
        return type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ;
    }

    private static boolean isExactNumber(DataType type) {
        return type instanceof Decimal || type == Primitive.BOOLEAN || type == Primitive.INT || type == Primitive.LONG;
    }
}
