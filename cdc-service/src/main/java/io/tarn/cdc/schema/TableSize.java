package io.tarn.cdc.schema;

/** The server's estimate. */
public record TableSize(long rows, long bytes) {
    public static final TableSize UNKNOWN = new TableSize(0, 0);
}
