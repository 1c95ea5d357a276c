package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;

/** @param fraction digits after the seconds */
record TimestampType(int fraction) implements MysqlType {
    @Override
    public DataType lakeType() {
        return DataType.Primitive.TIMESTAMPTZ;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return inUtc().resultReader(sets);
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        int fractionWidth = Clock.fractionWidth(fraction);
        if (logged.code() == LoggedType.OLD_TIMESTAMP) {
            return new FixedWidth(4 + fractionWidth, this::readOld);
        }
        logged.expect(LoggedType.TIMESTAMP, fraction, this);
        return new FixedWidth(
                4 + fractionWidth,
                (in, out, column) ->
                        append(in.bigEndian(4) * Clock.SECOND + Clock.readFraction(in, fractionWidth), out, column));
    }

    /** Tables made by MariaDB before 10.1. */
    private void readOld(ByteCursor in, BatchBuilder out, int column) {
        long seconds = fraction == 0 ? in.u32() : in.bigEndian(4);
        append(
                seconds * Clock.SECOND + in.bigEndian(Clock.fractionWidth(fraction)) * Clock.unit(fraction),
                out,
                column);
    }

    /** The first instant of 1970 stands for the zero date. */
    private void append(long micros, BatchBuilder out, int column) {
        if (micros == 0) {
            inUtc().append(0, 0, out, column);
        } else {
            ((LongVector) out.column(column)).append(micros);
        }
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof TimestampType old && fraction >= old.fraction;
    }

    private DateTimeType inUtc() {
        return new DateTimeType(fraction);
    }

    @Override
    public String toString() {
        return Clock.declared("timestamp", fraction);
    }
}
