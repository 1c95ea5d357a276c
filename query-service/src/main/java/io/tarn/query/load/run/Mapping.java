package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.Nulls;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.Fit;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Which column of a query's result goes to which of a table, and how its values are made to fit. */
record Mapping(List<Pair> pairs) {
    record Pair(Column from, Column to, Fit fit) {
        static Pair of(Column from, Column to, Nulls nulls) {
            try {
                return new Pair(
                        from,
                        to,
                        Fit.into(
                                Quote.name(from.name()),
                                ColumnType.parse(from.type()),
                                ColumnType.parse(to.type()),
                                nulls));
            } catch (TarnException refused) {
                throw new TarnException(
                        refused.code(), "in the column '%s', %s".formatted(to.name(), refused.detail()));
            }
        }

        Check check() {
            return new Check(fit.misfit(), Fit.reason(Quote.name(from.name()), to.name(), to.type()));
        }
    }

    static Mapping of(List<Column> result, Target target, LoadSpec spec) {
        var mapping = spec.mapColumns() == LoadSpec.MapColumns.BY_NAME
                ? byName(result, target, spec.nulls())
                : byPosition(result, target, spec.nulls());

        var homeless = result.stream()
                .filter(column ->
                        mapping.pairs.stream().noneMatch(pair -> pair.from().equals(column)))
                .map(Column::name)
                .toList();
        // Without SQL, fields that the table lacks are left out, unless one may be meant for a column that stays empty.
        boolean fillsAll = target.columns().stream()
                .allMatch(column -> mapping.columns().contains(column)
                        || target.withDefault().contains(column.name()));
        if (mapping.pairs.isEmpty() || (!homeless.isEmpty() && (spec.sql() != null || !fillsAll))) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "%s has no column for %.500s. Its columns are %.500s. Choose and rename in 'sql', add the column, or set 'map_columns: by_position'.%s"
                            .formatted(
                                    target.name(),
                                    homeless,
                                    target.columns().stream().map(Column::name).toList(),
                                    spec.from().isDelimited()
                                            ? " If lines stand above the header, set 'from.skip_lines'."
                                            : ""));
        }
        if (mapping.pairs.stream().map(Pair::to).distinct().count() < mapping.pairs.size()) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL, "two columns of the result have the same name. Rename one with AS.");
        }
        return mapping;
    }

    static Mapping byName(List<Column> result, Target target, Nulls nulls) {
        return new Mapping(result.stream()
                .flatMap(from -> target.column(from.name()).map(to -> Pair.of(from, to, nulls)).stream())
                .toList());
    }

    private static Mapping byPosition(List<Column> result, Target target, Nulls nulls) {
        if (result.size() != target.columns().size()) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "the result has %d columns, and %s has %d. To map by position, they must be as many."
                            .formatted(
                                    result.size(),
                                    target.name(),
                                    target.columns().size()));
        }
        return new Mapping(IntStream.range(0, result.size())
                .mapToObj(at -> Pair.of(result.get(at), target.columns().get(at), nulls))
                .toList());
    }

    List<Column> columns() {
        return pairs.stream().map(Pair::to).toList();
    }

    List<Check> checks() {
        return pairs.stream().map(Pair::check).toList();
    }

    /** The table's columns. It fails at a value that does not fit. */
    String select(String query) {
        // In a WHERE, the check could be moved below the query's own filters.
        return select(
                query,
                pair -> pair.fit().misfit().equals(Fit.NEVER)
                        ? pair.fit().value()
                        : "if(throwIf(%s, %s), defaultValueOfTypeName(%s), %s)"
                                .formatted(
                                        pair.fit().misfit(),
                                        Quote.text("a value does not fit the column "
                                                + pair.to().name()),
                                        Quote.text(ColumnType.parse(pair.to().type())
                                                .sql()),
                                        pair.fit().value()));
    }

    /** Of the rows that fit. */
    String selectFitting(String query) {
        return select(query, pair -> pair.fit().value()) + " WHERE NOT " + Check.anyFails(checks());
    }

    private String select(String query, Function<Pair, String> value) {
        return "SELECT %s FROM (%s)".formatted(pairs.stream().map(value).collect(joining(", ")), query);
    }
}
