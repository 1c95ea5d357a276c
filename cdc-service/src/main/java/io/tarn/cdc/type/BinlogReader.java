package io.tarn.cdc.type;

/** Decodes a value of a row event. */
public interface BinlogReader extends ValueReader {
    void skip(ByteCursor in);
}
