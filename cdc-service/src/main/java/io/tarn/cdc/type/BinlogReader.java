package io.tarn.cdc.type;

/** Decodes a value of a row event. */
public interface BinlogReader extends ValueReader {
    void skip(ByteCursor in);

    /** For the BIGINT that MariaDB logs beside a long unique index, which is only ever skipped. */
    static BinlogReader ofHiddenHash() {
        return new FixedWidth(Long.BYTES, (in, _, _) -> in.skip(Long.BYTES));
    }
}
