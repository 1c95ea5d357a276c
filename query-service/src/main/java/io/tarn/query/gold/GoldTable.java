package io.tarn.query.gold;

import static java.util.stream.Collectors.joining;

import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Column;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Target;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A gold layer's MergeTree table. Every change is made to a copy, which is then swapped in with its mark. */
public final class GoldTable implements Target {
    /** The last second of ClickHouse's DateTime. */
    private static final long NEVER = 0xFFFF_FFFFL;

    private final Layer layer;
    private final ClickHouse clickHouse;
    private final GoldTables tables;
    private final Lake lake;
    private final String table;
    private final String aside;
    private boolean hasLeftover = true;

    public GoldTable(Layer layer, ClickHouse clickHouse, GoldTables tables, Lake lake) {
        this.layer = layer;
        this.clickHouse = clickHouse;
        this.tables = tables;
        this.lake = lake;
        table = Quote.name(layer.table());
        aside = Quote.name(new TableName(GoldTables.ASIDE, layer.name()));
    }

    @Override
    public Optional<Mark> mark() {
        return tables.mark(layer.table()).filter(mark -> mark.layer().equals(layer.name()));
    }

    @Override
    public void checkOwnership() {
        if ((tables.exists(layer.table()) && mark().isEmpty())
                || !lake.pin(Set.of(layer.table())).isEmpty()) {
            throw layer.tableIsTaken();
        }
    }

    @Override
    public void check(Inputs inputs) {
        var trial = Quote.name(new TableName(GoldTables.ASIDE, "trial " + layer.name()));
        create(trial, inputs, Map.of());
        clickHouse.execute("DROP TABLE " + trial);
    }

    @Override
    public long rebuild(Inputs inputs) {
        hasLeftover = true;
        create(aside, inputs, replacingEarlier(new HashMap<>()));
        long rows = insert(inputs.pinned(layer.query()), inputs);
        checkOwnership();
        if (mark().isPresent()) {
            exchange();
        } else {
            run("CREATE DATABASE IF NOT EXISTS " + Quote.name(layer.table().namespace()));
            run("RENAME TABLE %s TO %s".formatted(aside, table));
            tables.dropAllOf(layer.name(), former -> !former.equals(layer.table()));
        }
        return rows;
    }

    @Override
    public long update(Inputs inputs, Mark old) {
        var cube = layer.cube();
        if (cube == null || cube.dimensions().isEmpty()) {
            throw new NeedsRebuild("it has no dimensions by which to find the groups that changed");
        }
        var steps =
                inputs.stepsSince(old).values().stream().flatMap(List::stream).toList();
        var groups = steps.isEmpty()
                ? null
                : Groups.touchedBy(steps, cube, inputs, clickHouse).orElse(null);
        if (groups == null) {
            keep(inputs, old);
            return 0;
        }
        hasLeftover = true;
        // A clone shares the table's files, so partitions without such groups cost nothing.
        run("CREATE OR REPLACE TABLE %s CLONE AS %s COMMENT %s"
                .formatted(aside, table, GoldTables.comment(Mark.fresh(layer, inputs.marks()))));
        var partitions =
                clickHouse
                        .rows("SELECT DISTINCT _partition_id FROM %s WHERE %s".formatted(table, groups.inGold()))
                        .stream()
                        .map(row -> Quote.text(row.get(0).asText()))
                        .toList();
        var rows = inputs.pinned(Statement.parse(cube.groups(groups.inSource())));
        if (!partitions.isEmpty()) {
            run("ALTER TABLE %s %s"
                    .formatted(
                            aside,
                            partitions.stream()
                                    .map("DROP PARTITION ID %s"::formatted)
                                    .collect(joining(", "))));
            rows += " UNION ALL SELECT %s FROM %s WHERE _partition_id IN (%s) AND NOT ifNull(%s, 0)"
                    .formatted(allColumns(), table, String.join(", ", partitions), groups.inGold());
        }
        long written = insert(rows, inputs);
        exchange();
        return written;
    }

    @Override
    public void keep(Inputs inputs, Mark old) {
        run("ALTER TABLE %s MODIFY COMMENT %s".formatted(table, GoldTables.comment(old.movedTo(inputs.marks()))));
    }

    /** The old table outlives the swap, so that queries that have just looked it up still find it. */
    @Override
    public void tidy() {
        if (hasLeftover) {
            run("DROP TABLE IF EXISTS " + aside);
            hasLeftover = false;
        }
    }

    @Override
    public void close() {
        tidy();
    }

    private void create(String name, Inputs inputs, Map<String, String> options) {
        var spec = layer.spec();
        var columns = Column.describe(clickHouse, layer, inputs).stream()
                .map(this::declaration)
                .collect(joining(", "));
        var order = spec.orderBy().isEmpty() && layer.cube() != null
                ? Quote.names(layer.cube().dimensionNames())
                : spec.orderBy().stream()
                        .map(part -> Tokens.expressions("order_by", part))
                        .collect(joining(", "));
        clickHouse.execute("CREATE DATABASE IF NOT EXISTS " + GoldTables.ASIDE);
        clickHouse.execute(
                "CREATE OR REPLACE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple(%s) %s %s SETTINGS allow_nullable_key = 1, fsync_after_insert = 1 COMMENT %s"
                        .formatted(
                                name,
                                columns,
                                order,
                                spec.partitionBy() == null
                                        ? ""
                                        : "PARTITION BY tuple(%s)"
                                                .formatted(Tokens.expressions("partition_by", spec.partitionBy())),
                                spec.ttl() == null ? "" : "TTL " + expiry(spec.ttl()),
                                GoldTables.comment(Mark.fresh(layer, inputs.marks()))),
                options);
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

    private long insert(String rows, Inputs inputs) {
        var options = inputs.options();
        options.put("insert_allow_materialized_columns", "1");
        options.put("max_partitions_per_insert_block", "10000");
        options.put("async_insert", "0");
        var ttl = layer.spec().ttl();
        return clickHouse.execute(
                "INSERT INTO %s (%s) SELECT * FROM (%s) %s"
                        .formatted(
                                aside,
                                allColumns(),
                                rows,
                                ttl == null ? "" : "WHERE %s > now()".formatted(expiry(ttl))),
                replacingEarlier(options));
    }

    private void exchange() {
        run("EXCHANGE TABLES %s AND %s".formatted(aside, table));
    }

    private void run(String statement) {
        clickHouse.execute(statement, replacingEarlier(new HashMap<>()));
    }

    /** ClickHouse goes on with a write whose client has died. The next statement under the same id ends it. */
    private Map<String, String> replacingEarlier(Map<String, String> options) {
        options.put("query_id", "tarn-layer-" + layer.name());
        options.put("replace_running_query", "1");
        return options;
    }
}
