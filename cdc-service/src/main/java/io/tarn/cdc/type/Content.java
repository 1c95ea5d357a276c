package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;

/** What becomes of a value's bytes, once its length has been read. */
interface Content {
    Content AS_IS = (bytes, start, length, out) -> ((BytesVector) out).append(bytes, start, length);

    void append(byte[] bytes, int start, int length, Vector out);

    default ValueReader inResult() {
        return (in, out, column) -> {
            int length = (int) in.lengthEncoded();
            append(in.bytes(), in.take(length), length, out.column(column));
        };
    }

    default BinlogReader inBinlog(int prefixWidth) {
        return new BinlogReader() {
            @Override
            public void read(ByteCursor in, BatchBuilder out, int column) {
                int length = (int) in.unsigned(prefixWidth);
                append(in.bytes(), in.take(length), length, out.column(column));
            }

            @Override
            public void skip(ByteCursor in) {
                in.skip((int) in.unsigned(prefixWidth));
            }
        };
    }
}
