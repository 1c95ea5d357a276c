package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/** DECIMAL. Past Iceberg's 38 digits it becomes text. */
record DecimalType(int precision, int scale, boolean unsigned) implements MysqlType {
    private static final Pattern LITERAL = Pattern.compile("-?\\d{1,65}(\\.\\d{0,65})?");

    @Override
    public DataType lakeType() {
        return isText() ? DataType.Primitive.STRING : new DataType.Decimal(precision, scale);
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        if (!fitsLong()) {
            return (in, out, column) -> append(new BigDecimal(in.text((int) in.lengthEncoded())), out.column(column));
        }
        return (in, out, column) -> {
            int length = in.u8();
            ((LongVector) out.column(column)).append(unscaled(in.bytes(), in.take(length), length));
        };
    }

    /** MySQL prints every digit of the scale, so the digits alone are the unscaled value. */
    private static long unscaled(byte[] text, int start, int length) {
        long value = 0;
        for (int at = start; at < start + length; at++) {
            if (text[at] >= '0') {
                value = value * 10 + (text[at] - '0');
            }
        }
        return text[start] == '-' ? -value : value;
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.DECIMAL, precision | scale << 8, this);
        var packed = new PackedDecimal(precision, scale);
        return new FixedWidth(
                packed.width(),
                fitsLong()
                        ? (in, out, column) -> ((LongVector) out.column(column)).append(packed.readUnscaled(in))
                        : (in, out, column) -> append(packed.read(in), out.column(column)));
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (!LITERAL.matcher(literal).matches()) {
            return false;
        }
        append(new BigDecimal(literal).setScale(scale, RoundingMode.HALF_UP), out.column(column));
        return true;
    }

    private void append(BigDecimal value, Vector out) {
        if (lakeType() instanceof DataType.Decimal decimal) {
            decimal.append(value.unscaledValue(), out);
        } else {
            ((BytesVector) out).append(value.toPlainString());
        }
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof DecimalType old
                && scale == old.scale
                && precision >= old.precision
                && isText() == old.isText()
                && (old.unsigned || !unsigned || strict);
    }

    private boolean isText() {
        return precision > DataType.Decimal.MAX_PRECISION;
    }

    private boolean fitsLong() {
        return lakeType() instanceof DataType.Decimal decimal && !decimal.isWide();
    }

    @Override
    public boolean computesLike(MysqlType former) {
        return former instanceof DecimalType old && unsigned == old.unsigned;
    }

    @Override
    public String toString() {
        return "decimal(" + precision + "," + scale + (unsigned ? ") unsigned" : ")");
    }
}
