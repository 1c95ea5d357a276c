package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import java.util.regex.Pattern;

/**
 * A signed duration of up to 839 hours, kept as MySQL prints it.
 *
 * @param fraction digits after the seconds
 */
record TimeType(int fraction) implements MysqlType {
    private static final int[] OLD_WIDTH_BY_FRACTION = {3, 4, 4, 5, 5, 5, 6};
    private static final long OLD_ZERO = Clock.of(839, 0, 0);
    private static final Pattern LITERAL = Pattern.compile("(\\d\\d):(\\d\\d):(\\d\\d)(\\.0*)?");

    @Override
    public DataType lakeType() {
        return DataType.Primitive.STRING;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return (in, out, column) -> {
            int length = in.u8();
            boolean negative = length > 0 && in.u8() != 0;
            long micros = length == 0 ? 0 : Clock.of(in.u32() * 24 + in.u8(), in.u8(), in.u8());
            micros += length < 12 ? 0 : in.i32();
            append(negative ? -micros : micros, out, column);
        };
    }

    /** Seconds and fraction are stored as one signed number, shifted so that its bytes sort. */
    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        if (logged.code() == LoggedType.OLD_TIME) {
            return new FixedWidth(
                    OLD_WIDTH_BY_FRACTION[fraction], (in, out, column) -> append(readOld(in), out, column));
        }
        logged.expect(LoggedType.TIME, fraction, this);
        int fractionWidth = Clock.fractionWidth(fraction);
        int fractionBits = fractionWidth * Byte.SIZE;
        return new FixedWidth(3 + fractionWidth, (in, out, column) -> {
            long signed = in.bigEndian(3 + fractionWidth) - (1L << (23 + fractionBits));
            long bits = Math.abs(signed);
            long micros = Clock.ofBits(bits >> fractionBits)
                    + (bits & ((1L << fractionBits) - 1)) * Clock.unit(2 * fractionWidth);
            append(signed < 0 ? -micros : micros, out, column);
        });
    }

    /** Tables made by MariaDB before 10.1. */
    private long readOld(ByteCursor in) {
        return fraction == 0
                ? Clock.ofDigits(in.u24() << 8 >> 8)
                : in.bigEndian(OLD_WIDTH_BY_FRACTION[fraction]) * Clock.unit(fraction) - OLD_ZERO;
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        var parts = LITERAL.matcher(literal);
        if (!parts.matches()) {
            return false;
        }
        append(Clock.ofDigits(Long.parseLong(parts.group(1) + parts.group(2) + parts.group(3))), out, column);
        return true;
    }

    private void append(long micros, BatchBuilder out, int column) {
        var text = (BytesVector) out.column(column);
        Clock.print(micros, fraction, text);
        text.endValue();
    }

    @Override
    public String toString() {
        return Clock.declared("time", fraction);
    }
}
