package io.tarn.cdc.snapshot;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.source.Source;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Cuts a table into ranges of its key with about equally many rows, one range at a time. */
final class KeyRanges {
    private static final int MOST_GAPS_PER_ROW = 3;

    /** Bounds are SQL literals, one for each column. An empty bound is open. */
    record Range(int number, List<String> after, List<String> upTo) {}

    private final Source source;
    private final TableDefinition table;
    private final List<Column> columns;
    private final long estimatedRows;
    private final long rowsPerRange;
    private int number;
    private @Nullable List<String> after;
    private @Nullable Dense dense;
    private boolean measured;

    private record Dense(BigInteger least, BigInteger most, BigInteger step) {}

    /** @param done the upper bounds of the ranges that are read already */
    KeyRanges(Source source, TableDefinition table, long estimatedRows, long rowsPerRange, List<List<String>> done) {
        this.source = source;
        this.table = table;
        this.estimatedRows = estimatedRows;
        this.rowsPerRange = rowsPerRange;
        columns = table.key().stream()
                .map(name -> table.columns().get(table.indexOf(name)))
                .takeWhile(column -> literalOf(column) != null)
                .toList();
        number = done.size();
        after = done.isEmpty() ? List.of() : done.getLast().isEmpty() ? null : done.getLast();
    }

    /** Null when the table is covered. */
    synchronized @Nullable Range next() {
        if (after == null) {
            return null;
        }
        var range = new Range(number++, after, columns.isEmpty() ? List.of() : boundAfter(after));
        after = range.upTo().isEmpty() ? null : range.upTo();
        return range;
    }

    String condition(Range range) {
        var parts = new StringJoiner(" AND ").setEmptyValue("TRUE");
        if (!range.after().isEmpty()) {
            parts.add(compare(range.after(), 0, ">", ">"));
        }
        if (!range.upTo().isEmpty()) {
            parts.add(compare(range.upTo(), 0, "<", "<="));
        }
        return parts.toString();
    }

    // Spelled out, because MySQL does not use an index for a comparison of rows.
    private String compare(List<String> bound, int column, String operator, String lastOperator) {
        var name = SourceName.quote(columns.get(column).name());
        if (column == columns.size() - 1) {
            return "%s %s %s".formatted(name, lastOperator, bound.get(column));
        }
        return "(%1$s %2$s %3$s OR %1$s = %3$s AND %4$s)"
                .formatted(name, operator, bound.get(column), compare(bound, column + 1, operator, lastOperator));
    }

    private List<String> boundAfter(List<String> previous) {
        if (!measured) {
            measured = true;
            dense = measure();
        }
        if (dense != null) {
            var bound = (previous.isEmpty() ? dense.least : new BigInteger(previous.getFirst())).add(dense.step);
            return bound.compareTo(dense.most) < 0 ? List.of(bound.toString()) : List.of();
        }
        var names =
                columns.stream().map(column -> SourceName.quote(column.name())).collect(joining(", "));
        var probe = "SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT 1 OFFSET %d) AS bound"
                .formatted(
                        columns.stream().map(KeyRanges::literalOf).collect(joining(", ")),
                        names,
                        table.name().quoted(),
                        condition(new Range(0, previous, List.of())),
                        names,
                        rowsPerRange - 1);
        return source.rows(probe).stream()
                .flatMap(List::stream)
                .map(Objects::requireNonNull)
                .toList();
    }

    /** Integer keys with few gaps are cut by arithmetic, which spares the server a walk through the index. */
    private @Nullable Dense measure() {
        if (columns.size() != 1 || !columns.getFirst().type().isInteger() || estimatedRows < rowsPerRange) {
            return null;
        }
        var ends = source.rows("SELECT CONCAT(MIN(%1$s)), CONCAT(MAX(%1$s)) FROM %2$s"
                        .formatted(
                                SourceName.quote(columns.getFirst().name()),
                                table.name().quoted()))
                .getFirst();
        if (ends.getFirst() == null) {
            return null;
        }
        var least = new BigInteger(ends.getFirst());
        var most = new BigInteger(ends.getLast());
        var span = most.subtract(least);
        if (span.compareTo(BigInteger.valueOf(estimatedRows * MOST_GAPS_PER_ROW)) > 0) {
            return null;
        }
        return new Dense(
                least,
                most,
                BigInteger.valueOf(
                        Math.max(rowsPerRange, span.longValue() / Math.ceilDiv(estimatedRows, rowsPerRange))));
    }

    /** An expression for the column's value as an SQL literal. Null for types whose comparisons differ from their index order. */
    private static @Nullable String literalOf(Column column) {
        var name = SourceName.quote(column.name());
        var collation = column.type().collation();
        if (collation != null) {
            return "CONCAT('_%s X''', HEX(%s), ''' COLLATE %s')"
                    .formatted(collation.characterSet(), name, collation.name());
        }
        return switch (column.type().lakeType()) {
            case DataType.Decimal _ -> "CONCAT(%s + 0)".formatted(name);
            case Primitive.INT, Primitive.LONG -> "CONCAT(%s + 0)".formatted(name);
            case Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMPTZ -> "CONCAT('''', %s, '''')".formatted(name);
            case Primitive.BINARY -> "CONCAT('X''', HEX(%s), '''')".formatted(name);
            default -> null;
        };
    }
}
