package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;

record FixedWidth(int width, ValueReader reader) implements BinlogReader {
    @Override
    public void read(ByteCursor in, BatchBuilder out, int column) {
        reader.read(in, out, column);
    }

    @Override
    public void skip(ByteCursor in) {
        in.skip(width);
    }
}
