package io.tarn.cdc.type;

import io.tarn.common.batch.DataType;

/** Kept as a SELECT returns it: four bytes of SRID, then well-known binary. */
record SpatialType(String name) implements MysqlType {
    private static final int PREFIX_WIDTH = 4;

    @Override
    public DataType lakeType() {
        return DataType.Primitive.BINARY;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return Content.AS_IS.inResult();
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.GEOMETRY, PREFIX_WIDTH, this);
        return Content.AS_IS.inBinlog(PREFIX_WIDTH);
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return equals(former) || (former instanceof SpatialType && name.equals("geometry"));
    }

    @Override
    public String toString() {
        return name;
    }
}
