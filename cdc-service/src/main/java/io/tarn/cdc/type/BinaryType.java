package io.tarn.cdc.type;

import io.tarn.cdc.type.Storage.Layout;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Vector;

/** BINARY, VARBINARY and BLOB. */
record BinaryType(Storage storage) implements MysqlType {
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
        return storage.binlogReader(logged, this, 1, isPadded() ? this::appendPadded : Content.AS_IS);
    }

    /** The log leaves out the zero bytes at the end of a BINARY. */
    private void appendPadded(byte[] bytes, int start, int length, Vector out) {
        var padded = (BytesVector) out;
        padded.extend(bytes, start, length);
        for (int missing = (int) storage.length() - length; missing > 0; missing--) {
            padded.extend(0);
        }
        padded.endValue();
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return equals(former)
                || (former instanceof BinaryType old
                        && !isPadded()
                        && !old.isPadded()
                        && storage.length() >= old.storage.length());
    }

    @Override
    public boolean isPadded() {
        return storage.layout() == Layout.FIXED;
    }

    @Override
    public boolean computesLike(MysqlType former) {
        return true;
    }

    @Override
    public String toString() {
        return storage.declared("binary", "blob");
    }
}
