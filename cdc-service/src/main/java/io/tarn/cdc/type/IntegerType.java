package io.tarn.cdc.type;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** TINYINT to BIGINT. */
record IntegerType(int bytes, boolean unsigned) implements MysqlType {
    /** For 64 unsigned bits, which no integer of Iceberg holds. */
    static final DataType.Decimal UNSIGNED_LONG = new DataType.Decimal(20, 0);

    private static final Pattern LITERAL = Pattern.compile("-?\\d{1,20}");

    static void appendUnsignedLong(long value, Vector out) {
        var wide = (BytesVector) out;
        for (int shift = 120; shift >= 0; shift -= Byte.SIZE) {
            wide.extend(shift < Long.SIZE ? (int) (value >>> shift) : 0);
        }
        wide.endValue();
    }

    @Override
    public DataType lakeType() {
        if (valueBits() < Integer.SIZE) {
            return Primitive.INT;
        }
        return valueBits() < Long.SIZE ? Primitive.LONG : UNSIGNED_LONG;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return reader(bytes == 3 ? 4 : bytes);
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        int code = switch (bytes) {
            case 1 -> LoggedType.TINY;
            case 2 -> LoggedType.SHORT;
            case 3 -> LoggedType.INT24;
            case 4 -> LoggedType.LONG;
            default -> LoggedType.LONGLONG;
        };
        if (logged.code() != code || requireNonNullElse(logged.unsigned(), unsigned) != unsigned) {
            throw logged.contradicts(this);
        }
        return new FixedWidth(bytes, reader(bytes));
    }

    private ValueReader reader(int width) {
        if (width == Long.BYTES) {
            return unsigned
                    ? (in, out, column) -> appendUnsignedLong(in.i64(), out.column(column))
                    : (in, out, column) -> ((LongVector) out.column(column)).append(in.i64());
        }
        if (width == Integer.BYTES) {
            return (in, out, column) -> ((LongVector) out.column(column)).append(unsigned ? in.u32() : in.i32());
        }
        int signShift = unsigned ? 0 : Long.SIZE - width * Byte.SIZE;
        return (in, out, column) ->
                ((LongVector) out.column(column)).append(in.unsigned(width) << signShift >> signShift);
    }

    @Override
    public boolean isInteger() {
        return true;
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (!LITERAL.matcher(literal).matches()) {
            return false;
        }
        long value = new BigInteger(literal).longValue();
        if (out.column(column) instanceof LongVector longs) {
            longs.append(value);
        } else {
            appendUnsignedLong(value, out.column(column));
        }
        return true;
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        if (!(former instanceof IntegerType old)) {
            return false;
        }
        boolean holdsAll = valueBits() >= old.valueBits() && (old.unsigned || !unsigned);
        boolean promotes =
                lakeType().equals(old.lakeType()) || (old.lakeType() == Primitive.INT && lakeType() == Primitive.LONG);
        return promotes && (holdsAll || strict);
    }

    private int valueBits() {
        return bytes * Byte.SIZE - (unsigned ? 0 : 1);
    }

    @Override
    public boolean computesLike(MysqlType former) {
        return former instanceof IntegerType old && unsigned == old.unsigned;
    }

    @Override
    public String toString() {
        var name = switch (bytes) {
            case 1 -> "tinyint";
            case 2 -> "smallint";
            case 3 -> "mediumint";
            case 4 -> "int";
            default -> "bigint";
        };
        return unsigned ? name + " unsigned" : name;
    }
}
