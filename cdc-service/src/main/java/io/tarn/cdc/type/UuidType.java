package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import java.nio.ByteBuffer;
import java.util.UUID;

/** MariaDB's UUID, kept as it prints. */
record UuidType() implements MysqlType {
    private static final int BYTES = 16;

    @Override
    public DataType lakeType() {
        return DataType.Primitive.STRING;
    }

    @Override
    public ValueReader resultReader(CharacterSets sets) {
        return Content.AS_IS.inResult();
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        logged.expect(LoggedType.STRING, BYTES, this);
        Content printed = (bytes, start, length, out) -> {
            var padded = ByteBuffer.allocate(BYTES).put(0, bytes, start, length);
            ((BytesVector) out).append(new UUID(padded.getLong(), padded.getLong()).toString());
        };
        return printed.inBinlog(1);
    }

    @Override
    public String toString() {
        return "uuid";
    }
}
