package io.tarn.query.load.run;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.type.Names;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table that rows are written to.
 *
 * @param columns those that an INSERT can fill
 * @param views the materialized views that read it
 */
public record Target(
        TableName name, String engine, List<Column> columns, Set<String> withDefault, List<TableName> views) {
    /** How staged rows get into a table exactly once. */
    enum Way {
        /** Their parts are moved, which takes them out of the stage in the same step. */
        MOVE,
        /** Each part is inserted under a token, which the table's replicas remember. */
        INSERT,
        /** The table keeps nothing, and only feeds its views. */
        NONE
    }

    /** @param table as a load names it */
    public static TableName name(String table, ClickHouse clickHouse) {
        int dot = table.indexOf('.');
        var name = dot >= 0
                ? new TableName(table.substring(0, dot), table.substring(dot + 1))
                : new TableName(clickHouse.database().orElse("default"), table);
        if (name.namespace().isEmpty()
                || name.table().isEmpty()
                || name.namespace().matches("(?i)system|information_schema|_tarn_.*")) {
            throw TarnException.invalid("'%.200s' cannot be a load's table. Write database.table.".formatted(table));
        }
        return name;
    }

    static Optional<Target> find(ClickHouse clickHouse, TableName name) {
        var database = Quote.text(name.namespace());
        var table = Quote.text(name.table());
        return clickHouse.rows("""
                        SELECT engine, arrayZip(dependencies_database, dependencies_table), (
                            SELECT arraySort(groupArray((position, name, type, default_kind))) FROM system.columns
                            WHERE database = %1$s AND table = %2$s AND default_kind NOT IN ('MATERIALIZED', 'ALIAS'))
                        FROM system.tables WHERE database = %1$s AND name = %2$s""".formatted(database, table)).stream()
                .findFirst()
                .map(row -> new Target(
                        name,
                        row.get(0).asText(),
                        row.get(2)
                                .valueStream()
                                .map(column -> new Column(
                                        column.get(1).asText(), column.get(2).asText()))
                                .toList(),
                        row.get(2)
                                .valueStream()
                                .filter(column -> !column.get(3).asText().isEmpty())
                                .map(column -> column.get(1).asText())
                                .collect(toSet()),
                        row.get(1)
                                .valueStream()
                                .map(view -> new TableName(
                                        view.get(0).asText(), view.get(1).asText()))
                                .toList()));
    }

    static Target get(ClickHouse clickHouse, TableName name) {
        return find(clickHouse, name).orElseThrow(() -> missing(name));
    }

    public static TarnException missing(TableName name) {
        return new TarnException(
                ErrorCode.UNKNOWN_TABLE,
                "ClickHouse has no table %s. Create it, or set 'into.create' to true.".formatted(name));
    }

    static boolean hasDatabase(ClickHouse clickHouse, String database) {
        return !clickHouse
                .rows("SELECT 1 FROM system.databases WHERE name = " + Quote.text(database))
                .isEmpty();
    }

    static Way way(TableName name, String engine) {
        if (engine.matches("(Replicated|Shared)\\w*MergeTree|Distributed")) {
            return Way.INSERT;
        }
        if (engine.endsWith("MergeTree") || engine.equals("Null")) {
            return engine.equals("Null") ? Way.NONE : Way.MOVE;
        }
        throw new TarnException(
                ErrorCode.UNSUPPORTED_TYPE,
                "%s has the engine %.60s, into which a retry could write rows twice. Use one of the MergeTree family, Distributed or Null."
                        .formatted(name, engine));
    }

    Way way() {
        return way(name, engine);
    }

    /** Whether its merges let a later row replace an earlier one. */
    boolean mindsOrder() {
        return !engine.matches("(Replicated|Shared)?MergeTree");
    }

    Optional<Column> column(String name) {
        return Names.find(name, columns.stream().map(Column::name).toList())
                .flatMap(found -> columns.stream()
                        .filter(column -> column.name().equals(found))
                        .findFirst());
    }
}
