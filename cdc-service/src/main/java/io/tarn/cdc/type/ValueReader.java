package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;

/** Decodes one value that is not null. Readers hold no state, so threads may share them. */
public interface ValueReader {
    void read(ByteCursor in, BatchBuilder out, int column);
}
