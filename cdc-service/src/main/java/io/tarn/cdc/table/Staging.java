package io.tarn.cdc.table;

import io.tarn.cdc.binlog.Position;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A load under way.
 *
 * @param from the load sees all before this position, and the binlog is replayed over it from there; null without a binlog
 */
public record Staging(UUID id, @Nullable Position from) {}
