package io.tarn.cdc.schema;

/** The server's estimate. */
public record TableSize(long rows, long bytes) {}
