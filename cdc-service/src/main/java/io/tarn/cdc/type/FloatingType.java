package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;

/**
 * FLOAT and DOUBLE, bit for bit.
 *
 * @param rounding empty, or the digits and decimals that MySQL rounds to when it stores a value
 * @param signedZero false for MariaDB, which logs the sign of a zero but drops it from results and copies
 */
record FloatingType(int bytes, List<Integer> rounding, boolean unsigned, boolean signedZero) implements MysqlType {
    private static final int FLOAT_MANTISSA_BITS = 24;
    private static final Pattern ZERO = Pattern.compile("0(\\.0*)?");
    private static final Pattern PLAIN = Pattern.compile("-?\\d{1,15}(\\.\\d{1,17})?");

    /** A single size, as in FLOAT(30), counts bits and only chooses between the two types. */
    static FloatingType of(int bytes, List<Integer> sizes, boolean unsigned, boolean signedZero) {
        if (sizes.size() == 1) {
            return new FloatingType(
                    sizes.getFirst() > FLOAT_MANTISSA_BITS ? Double.BYTES : bytes, List.of(), unsigned, signedZero);
        }
        return new FloatingType(bytes, sizes, unsigned, signedZero);
    }

    @Override
    public DataType lakeType() {
        return isDouble() ? DataType.Primitive.DOUBLE : DataType.Primitive.FLOAT;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        long negativeZero = isDouble() ? Long.MIN_VALUE : Integer.MIN_VALUE;
        return (in, out, column) -> {
            long bits = isDouble() ? in.i64() : in.i32();
            ((LongVector) out.column(column)).append(signedZero || bits != negativeZero ? bits : 0);
        };
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(isDouble() ? LoggedType.DOUBLE : LoggedType.FLOAT, bytes, this);
        return new FixedWidth(bytes, resultReader(sets));
    }

    /** information_schema shows a FLOAT's default with six digits only, so only zero is certain. */
    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (!(isDouble() && rounding.isEmpty() ? PLAIN : ZERO).matcher(literal).matches()) {
            return false;
        }
        ((LongVector) out.column(column)).append(Double.doubleToRawLongBits(new BigDecimal(literal).doubleValue()));
        return true;
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return equals(former)
                || (former instanceof FloatingType old
                        && bytes >= old.bytes
                        && rounding.isEmpty()
                        && (old.unsigned || !unsigned));
    }

    private boolean isDouble() {
        return bytes == Double.BYTES;
    }

    @Override
    public String toString() {
        return (isDouble() ? "double" : "float")
                + (rounding.isEmpty() ? "" : "(" + rounding.getFirst() + "," + rounding.getLast() + ")")
                + (unsigned ? " unsigned" : "");
    }
}
