package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import java.util.regex.Pattern;

record YearType() implements MysqlType {
    private static final int BASE = 1900;
    private static final Pattern LITERAL = Pattern.compile("\\d{4}");

    @Override
    public DataType lakeType() {
        return DataType.Primitive.INT;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return (in, out, column) -> ((LongVector) out.column(column)).append(in.u16());
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.YEAR, 0, this);
        return new FixedWidth(1, (in, out, column) -> {
            int stored = in.u8();
            ((LongVector) out.column(column)).append(stored == 0 ? 0 : BASE + stored);
        });
    }

    /** Shorter literals name a year of this or the last century. */
    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (!LITERAL.matcher(literal).matches() || (literal.startsWith("0") && !literal.equals("0000"))) {
            return false;
        }
        ((LongVector) out.column(column)).append(Integer.parseInt(literal));
        return true;
    }

    @Override
    public String toString() {
        return "year";
    }
}
