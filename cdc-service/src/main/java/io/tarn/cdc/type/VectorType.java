package io.tarn.cdc.type;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;

/** @param dimensions the most floats that a value holds */
record VectorType(int dimensions) implements MysqlType {
    static final int DEFAULT_DIMENSIONS = 2048;

    private static final Content FLOATS = (bytes, start, length, out) -> {
        var list = (ListVector) out;
        for (var in = new ByteCursor(bytes, start, start + length); in.remaining() > 0; ) {
            ((LongVector) list.elements()).append(in.i32());
        }
        list.endList();
    };

    @Override
    public DataType lakeType() {
        return new DataType.ListOf(DataType.Primitive.FLOAT);
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return FLOATS.inResult();
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        if (logged.code() != LoggedType.VECTOR) {
            throw logged.contradicts(this);
        }
        return FLOATS.inBinlog(logged.metadata());
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof VectorType old && dimensions >= old.dimensions;
    }

    @Override
    public String toString() {
        return "vector(" + dimensions + ")";
    }
}
