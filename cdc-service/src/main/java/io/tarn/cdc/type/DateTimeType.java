package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import java.util.regex.Pattern;

/** @param fraction digits after the seconds */
record DateTimeType(int fraction) implements MysqlType {
    private static final long SIGN = 1L << 39;
    private static final int CLOCK_BITS = 17;
    private static final int[] OLD_WIDTH_BY_FRACTION = {8, 6, 6, 7, 7, 7, 8};
    private static final Pattern LITERAL = Pattern.compile("(.{10}) (\\d\\d):(\\d\\d):(\\d\\d)(\\.0*)?");

    @Override
    public DataType lakeType() {
        return DataType.Primitive.TIMESTAMP;
    }

    /** The server leaves out trailing parts that are zero. */
    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return (in, out, column) -> {
            int length = in.u8();
            int date = length < 4 ? 0 : Dates.pack(in.u16(), in.u8(), in.u8());
            long time = length < 7 ? 0 : Clock.of(in.u8(), in.u8(), in.u8());
            append(date, length < 11 ? time : time + in.i32(), out, column);
        };
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        if (logged.code() == LoggedType.OLD_DATETIME) {
            return new FixedWidth(OLD_WIDTH_BY_FRACTION[fraction], this::readOld);
        }
        logged.expect(LoggedType.DATETIME, fraction, this);
        int fractionWidth = Clock.fractionWidth(fraction);
        return new FixedWidth(5 + fractionWidth, (in, out, column) -> {
            long bits = in.bigEndian(5) - SIGN;
            long time = Clock.ofBits(bits & ((1 << CLOCK_BITS) - 1)) + Clock.readFraction(in, fractionWidth);
            append((int) (bits >> CLOCK_BITS), time, out, column);
        });
    }

    /** Tables made by MariaDB before 10.1. */
    private void readOld(ByteCursor in, BatchBuilder out, int column) {
        if (fraction == 0) {
            long digits = in.i64();
            int date = (int) (digits / 1_000_000);
            append(
                    Dates.pack(date / 10_000, date / 100 % 100, date % 100),
                    Clock.ofDigits(digits % 1_000_000),
                    out,
                    column);
        } else {
            long micros = in.bigEndian(OLD_WIDTH_BY_FRACTION[fraction]) * Clock.unit(fraction);
            append((int) (micros / Clock.DAY), micros % Clock.DAY, out, column);
        }
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        var parts = LITERAL.matcher(literal);
        int date = parts.matches() ? DateType.parse(parts.group(1)) : -1;
        if (date >= 0) {
            append(date, Clock.ofDigits(Long.parseLong(parts.group(2) + parts.group(3) + parts.group(4))), out, column);
        }
        return date >= 0;
    }

    void append(int date, long time, BatchBuilder out, int column) {
        if (Dates.exists(date)) {
            ((LongVector) out.column(column)).append(Dates.epochDay(date) * Clock.DAY + time);
        } else {
            out.appendUnmapped(column, Dates.text(date) + " " + Clock.text(time, fraction));
        }
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof DateTimeType old && fraction >= old.fraction;
    }

    @Override
    public String toString() {
        return Clock.declared("datetime", fraction);
    }
}
