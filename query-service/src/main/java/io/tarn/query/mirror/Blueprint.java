package io.tarn.query.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Field;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.definition.MirrorOptions;
import io.tarn.common.definition.Nulls;
import io.tarn.common.definition.TableLayout;
import io.tarn.common.stream.MirrorShape;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one table is kept in ClickHouse. Its rows lie in a ReplacingMergeTree, each with a version and a mark for deleted
 * ones, and users read a view that shows the latest of each.
 *
 * @param key the columns by which a change finds its row
 * @param sortedBy the columns to sort by, unless the layout names others
 */
record Blueprint(
        List<Column> columns, Kind kind, List<String> key, List<String> sortedBy, TableLayout layout, Nulls nulls) {
    static final String VERSION = "_tarn_version";
    static final String DELETED = "_tarn_deleted";
    /** A hash of the key, where its columns cannot be compared as they are. */
    static final String KEY = "_tarn_key";
    /** Tells equal rows apart, and grows with time. */
    static final String ROW = "_tarn_row";

    /** The checkpoint moves on once ClickHouse has answered, so the rows must be on its disk by then. */
    private static final List<String> DURABLE = List.of("fsync_after_insert = 1", "fsync_part_directory = 1");

    enum Kind {
        KEYED,
        /** The source has no key, so a row may be there several times. */
        REPEATING,
        APPENDED
    }

    static Blueprint of(TableShape shape, MirrorOptions options) {
        var mirror = requireNonNull(shape.mirror());
        var layout = mirror.layout() == null
                ? withoutExpressions(options.create())
                : mirror.layout().orElse(options.create());
        var columns = shape.fields().stream()
                .map(field -> column(field, mirror, layout))
                .toList();
        var kind = shape.key().isEmpty() ? Kind.APPENDED : mirror.unique() ? Kind.KEYED : Kind.REPEATING;
        return new Blueprint(columns, kind, shape.key(), mirror.sortedBy(), layout, options.nulls());
    }

    /** A date that does not exist is null, even in a column that is NOT NULL. But a TTL cannot work with null. */
    private static Column column(Field field, MirrorShape mirror, TableLayout layout) {
        var name = field.name();
        var type = field.type().toString();
        boolean required =
                mirror.required().contains(name) && (!Wire.of(type).isTemporal() || mentions(layout.ttl(), name));
        return new Column(name, type, !required, mirror.types().get(name));
    }

    private static TableLayout withoutExpressions(TableLayout layout) {
        return new TableLayout(layout.engine(), null, null, null, layout.onCluster());
    }

    Blueprint withoutExpressions() {
        return new Blueprint(columns, kind, key, sortedBy, withoutExpressions(layout), nulls);
    }

    Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    boolean holdsSameRowsAs(Blueprint other) {
        return columns.equals(other.columns) && kind == other.kind && key.equals(other.key);
    }

    /** Whether the other's table is this one's with more columns, which are null in the rows so far. */
    boolean canGrowInto(Blueprint other, Map<String, String> formerNames) {
        return kind == other.kind
                && key.equals(other.key)
                && layout.equals(other.layout)
                && sortingKey().equals(other.sortingKey())
                && other.columns.containsAll(columns)
                && columns.stream().allMatch(column -> column.name().equals(formerNames.get(column.name())));
    }

    /** What the rows with one key have in common, as a list in SQL. */
    String identity() {
        return kind == Kind.APPENDED ? ROW : isHashed() ? KEY : Quote.names(key);
    }

    /** The source's columns and the unmapped values, then what tells rows apart, as a list in SQL. */
    String content() {
        return Stream.concat(columns.stream().map(Column::quoted), bookkeeping().stream())
                .collect(joining(", "));
    }

    List<String> bookkeeping() {
        var names = new ArrayList<>(List.of(Unmapped.COLUMN));
        if (isHashed()) {
            names.add(KEY);
        }
        if (kind != Kind.KEYED) {
            names.add(ROW);
        }
        return names;
    }

    /** Whether an update can change a row's place, so that its new version does not replace the old one by itself. */
    boolean rowsMove() {
        var sorting = String.join(", ", sortingKey());
        return kind == Kind.KEYED
                && columns.stream()
                        .map(Column::name)
                        .filter(name -> !key.contains(name))
                        .anyMatch(name -> mentions(sorting, name) || mentions(layout.partitionBy(), name));
    }

    /** Whether pending rows can join the table in the very parts that they were written to. */
    boolean takesParts() {
        return kind != Kind.REPEATING && layout.partitionBy() == null && layout.ttl() == null && !rowsMove();
    }

    NewTable data(TableName name) {
        return table(
                name,
                new TableLayout(
                        Engine.of(layout).replacing(),
                        String.join(", ", sortingKey()),
                        layout.partitionBy(),
                        layout.ttl(),
                        layout.onCluster()));
    }

    /** For changes that are not committed yet. It lives on one server. */
    NewTable pending(TableName name) {
        var order = takesParts()
                ? String.join(", ", sortingKey())
                : identity() + (kind == Kind.REPEATING ? ", " + ROW : "");
        return table(name, new TableLayout("ReplacingMergeTree(%s)".formatted(VERSION), order, null, null, null));
    }

    private NewTable table(TableName name, TableLayout stored) {
        var definitions =
                new ArrayList<>(columns.stream().map(Column::definition).toList());
        definitions.add(Unmapped.COLUMN + " Nullable(String)");
        if (isHashed()) {
            definitions.add("%s UInt128 DEFAULT %s".formatted(KEY, keyHash()));
        }
        if (kind != Kind.KEYED) {
            definitions.add(ROW + " Int64");
        }
        definitions.addAll(List.of(VERSION + " Int64", DELETED + " Bool"));
        return new NewTable(name, definitions, stored, DURABLE);
    }

    private boolean isHashed() {
        return kind == Kind.REPEATING
                || columns.stream().anyMatch(column -> column.nullable() && key.contains(column.name()));
    }

    /** Dates that do not exist are all null in their column, yet they are different keys. */
    private String keyHash() {
        var unmapped =
                "arraySort(arrayFilter(_tarn_pair -> has([%s], _tarn_pair.1), JSONExtractKeysAndValues(ifNull(%s, '{}'), 'String')))"
                        .formatted(key.stream().map(Quote::text).collect(joining(", ")), Unmapped.COLUMN);
        return "reinterpretAsUInt128(sipHash128(formatRowNoNewline('RowBinary', %s, %s)))"
                .formatted(Quote.names(key), unmapped);
    }

    /** The columns of a TTL come last, so that a row's old version cannot outlive what marks it as deleted. */
    private List<String> sortingKey() {
        var sorting = new LinkedHashSet<String>();
        if (layout.orderBy() == null) {
            sortedBy.forEach(name -> sorting.add(Quote.name(name)));
        } else {
            NewTable.expressions(layout.orderBy())
                    .forEach(expression -> sorting.add(column(expression.replaceAll("^[`\"]|[`\"]$", ""))
                            .map(Column::quoted)
                            .orElse(expression)));
        }
        if (kind == Kind.KEYED) {
            key.forEach(name -> sorting.add(Quote.name(name)));
        }
        bookkeeping().stream().skip(1).forEach(sorting::add);
        columns.stream()
                .filter(column -> mentions(layout.ttl(), column.name()))
                .forEach(column -> sorting.add(column.quoted()));
        return List.copyOf(sorting);
    }

    /** May say yes too often. A name with quotes in it can be spelled in several ways, so it always counts. */
    private static boolean mentions(@Nullable String sql, String column) {
        return sql != null
                && (column.matches("(?s).*[`\"\\\\].*")
                        || Pattern.compile("(?<!\\w)" + Pattern.quote(column) + "(?!\\w)")
                                .matcher(sql)
                                .find());
    }
}
