package io.tarn.query.gold;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.syntax.Tokens;
import java.util.List;
import java.util.Map;

/** Writes the statements that make and fill a table of a gold layer's shape. */
record GoldSql(Layer layer) {
    static final Map<String, String> INSERT_OPTIONS = Map.of(
            "insert_allow_materialized_columns", "1",
            "max_partitions_per_insert_block", "10000",
            "async_insert", "0");

    /** The last second of ClickHouse's DateTime. */
    private static final long NEVER = 0xFFFF_FFFFL;

    String create(String table, List<Column> columns, Mark mark) {
        var spec = layer.spec();
        var order = spec.orderBy().isEmpty() && layer.cube() != null
                ? Quote.names(layer.cube().dimensionNames())
                : spec.orderBy().stream()
                        .map(part -> Tokens.expressions("order_by", part))
                        .collect(joining(", "));
        return "CREATE OR REPLACE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple(%s) %s %s SETTINGS allow_nullable_key = 1, fsync_after_insert = 1 COMMENT %s"
                .formatted(
                        table,
                        columns.stream().map(this::declaration).collect(joining(", ")),
                        order,
                        spec.partitionBy() == null
                                ? ""
                                : "PARTITION BY tuple(%s)"
                                        .formatted(Tokens.expressions("partition_by", spec.partitionBy())),
                        spec.ttl() == null ? "" : "TTL " + expiry(spec.ttl()),
                        GoldTables.comment(mark));
    }

    /** Leaves out the rows that have expired. A user's own SQL stays in brackets, where its SETTINGS apply to it alone. */
    String insert(String table, String rows) {
        var ttl = layer.spec().ttl();
        return "INSERT INTO %s (%s) %s"
                .formatted(
                        table,
                        allColumns(),
                        ttl == null && layer.cube() != null
                                ? rows
                                : "SELECT * FROM (%s) WHERE %s"
                                        .formatted(rows, ttl == null ? "1" : expiry(ttl) + " > now()"));
    }

    /** The layer's present rows, with their states. */
    String select(String condition) {
        return "SELECT %s FROM %s WHERE %s".formatted(allColumns(), Quote.name(layer.table()), condition);
    }

    static String mark(String table, Mark mark) {
        return "ALTER TABLE %s MODIFY COMMENT %s".formatted(table, GoldTables.comment(mark));
    }

    /** {@code SELECT *} leaves out materialized columns. */
    private String declaration(Column column) {
        boolean isState = layer.cube() != null && column.name().startsWith(Cube.STATE_PREFIX);
        return column.declaration()
                + (isState ? " MATERIALIZED defaultValueOfTypeName(%s)".formatted(Quote.text(column.type())) : "");
    }

    private String allColumns() {
        return layer.cube() == null ? "*" : layer.cube().columns();
    }

    /** Lake columns may be null or far off, and a TTL may be neither. */
    private static String expiry(String ttl) {
        return "toDateTime(greatest(1, least(%2$d, ifNull(toUnixTimestamp64Second(toDateTime64(%1$s, 0)), %2$d))))"
                .formatted(Tokens.expression("ttl", ttl), NEVER);
    }
}
