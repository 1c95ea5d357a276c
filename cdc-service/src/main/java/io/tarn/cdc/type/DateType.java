package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import java.util.regex.Pattern;

record DateType() implements MysqlType {
    private static final Pattern LITERAL = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)");

    /** The packed date, or -1 unless the literal is a date in full. */
    static int parse(String literal) {
        var parts = LITERAL.matcher(literal);
        if (!parts.matches()) {
            return -1;
        }
        return Dates.pack(
                Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)));
    }

    @Override
    public DataType lakeType() {
        return DataType.Primitive.DATE;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return (in, out, column) -> {
            int length = in.u8();
            int end = in.position() + length;
            append(length == 0 ? 0 : Dates.pack(in.u16(), in.u8(), in.u8()), out, column);
            in.position(end);
        };
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.DATE, 0, this);
        return new FixedWidth(3, (in, out, column) -> {
            int bits = in.u24();
            append(Dates.pack(bits >> 9, (bits >> 5) & 15, bits & 31), out, column);
        });
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        int date = parse(literal);
        if (date >= 0) {
            append(date, out, column);
        }
        return date >= 0;
    }

    private static void append(int date, BatchBuilder out, int column) {
        if (Dates.exists(date)) {
            ((LongVector) out.column(column)).append(Dates.epochDay(date));
        } else {
            out.appendUnmapped(column, Dates.text(date));
        }
    }

    @Override
    public String toString() {
        return "date";
    }
}
