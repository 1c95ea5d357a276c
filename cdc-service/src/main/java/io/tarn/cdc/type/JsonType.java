package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;

/** MySQL's JSON, which a result holds as text and the log in binary form. */
record JsonType() implements MysqlType {
    private static final int PREFIX_WIDTH = 4;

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
        logged.expect(LoggedType.JSON, PREFIX_WIDTH, this);
        Content printed = (bytes, start, length, out) ->
                BinaryJson.print(new ByteCursor(bytes, start, start + length), (BytesVector) out);
        return printed.inBinlog(PREFIX_WIDTH);
    }

    @Override
    public String toString() {
        return "json";
    }
}
