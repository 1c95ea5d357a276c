package io.tarn.common.batch;

public record Field(String name, DataType type) {}
