package io.tarn.common.definition;

import org.jspecify.annotations.Nullable;

/**
 * How a table that Tarn creates in ClickHouse is stored. All but the cluster are ClickHouse SQL, as they would follow
 * their keywords in {@code CREATE TABLE}.
 */
public record TableLayout(
        @Nullable String engine,
        @Nullable String orderBy,
        @Nullable String partitionBy,
        @Nullable String ttl,
        @Nullable String onCluster) {
    public static final TableLayout DEFAULTS = new TableLayout(null, null, null, null, null);

    /** This, with the other's choices where it makes none. */
    public TableLayout orElse(TableLayout other) {
        return new TableLayout(
                engine == null ? other.engine : engine,
                orderBy == null ? other.orderBy : orderBy,
                partitionBy == null ? other.partitionBy : partitionBy,
                ttl == null ? other.ttl : ttl,
                onCluster == null ? other.onCluster : onCluster);
    }
}
