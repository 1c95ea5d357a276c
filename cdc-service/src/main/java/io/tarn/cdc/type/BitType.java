package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.util.regex.Pattern;

record BitType(int bits) implements MysqlType {
    private static final Pattern LITERAL = Pattern.compile("b'([01]{1,64})'");

    @Override
    public DataType lakeType() {
        if (bits == 1) {
            return DataType.Primitive.BOOLEAN;
        }
        return bits == Long.SIZE ? IntegerType.UNSIGNED_LONG : DataType.Primitive.LONG;
    }

    /** MariaDB sends the digits of a BIT that passed through a function or a temporary table, so ask for a number. */
    @Override
    public String selectExpression(String quotedColumn) {
        return "(" + quotedColumn + " | 0)";
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return (in, out, column) -> append(in.i64(), out.column(column));
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.BIT, (bits % Byte.SIZE) | (bits / Byte.SIZE) << 8, this);
        int width = Math.ceilDiv(bits, Byte.SIZE);
        return new FixedWidth(width, (in, out, column) -> append(in.bigEndian(width), out.column(column)));
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        var digits = LITERAL.matcher(literal);
        if (!digits.matches()) {
            return false;
        }
        append(Long.parseUnsignedLong(digits.group(1), 2), out.column(column));
        return true;
    }

    private static void append(long value, Vector out) {
        if (out instanceof LongVector longs) {
            longs.append(value);
        } else {
            IntegerType.appendUnsignedLong(value, out);
        }
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof BitType old && bits >= old.bits && lakeType().equals(old.lakeType());
    }

    @Override
    public String toString() {
        return "bit(" + bits + ")";
    }
}
