package io.tarn.query.load.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.Nulls;
import io.tarn.common.definition.TableLayout;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.ColumnType.Scalar;
import io.tarn.query.syntax.Guard;
import io.tarn.query.syntax.Tokens;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table that Tarn creates for a load, from the types of its query. */
final class Blueprint {
    private final LoadSpec spec;
    private final TableName name;
    private final TableLayout layout;
    private final String engine;

    /** ClickHouse takes no Nullable column in an engine's arguments or a TTL, and a key should have none. */
    private final Set<String> required;

    Blueprint(LoadSpec spec, TableName name, Guard guard) {
        this.spec = spec;
        this.name = name;
        layout = spec.into()
                .layout()
                .orElse(new TableLayout(
                        "MergeTree", spec.key().isEmpty() ? null : Quote.names(spec.key()), null, null, null));
        guard.checkLayout("into", layout);
        engine = new Tokens(requireNonNull(layout.engine())).get(0).text();
        Target.way(name, engine);
        if (layout.orderBy() == null && engine.matches(".*ingMergeTree")) {
            throw TarnException.invalid(
                    "without 'into.order_by', a %s would merge all rows into one. Give it.".formatted(engine));
        }
        required = new HashSet<>(spec.key());
        Stream.of(layout.engine(), layout.ttl())
                .filter(Objects::nonNull)
                .map(Tokens::new)
                .forEach(tokens -> IntStream.range(0, tokens.size())
                        .forEach(index -> required.add(tokens.get(index).value())));
    }

    Target target(List<Column> result) {
        return new Target(name, engine, result.stream().map(this::column).toList(), Set.of(), List.of());
    }

    String statement(List<Column> result) {
        return new NewTable(
                        name,
                        result.stream()
                                .map(this::column)
                                .map(Column::declaration)
                                .toList(),
                        layout,
                        List.of())
                .statement();
    }

    /** For the columns of the result that the table lacks. */
    Optional<String> alteration(Target table, List<Column> result) {
        var additions = lacking(table, result)
                .map(column -> "ADD COLUMN IF NOT EXISTS " + column.declaration())
                .collect(joining(", "));
        return additions.isEmpty()
                ? Optional.empty()
                : Optional.of("ALTER TABLE %s%s %s"
                        .formatted(Quote.name(name), NewTable.onCluster(layout.onCluster()), additions));
    }

    /** As the alteration would leave it. */
    Target extended(Target table, List<Column> result) {
        return new Target(
                name,
                table.engine(),
                Stream.concat(table.columns().stream(), lacking(table, result)).toList(),
                table.withDefault(),
                table.views());
    }

    private Stream<Column> lacking(Target table, List<Column> result) {
        return result.stream()
                .filter(column -> spec.mapColumns() == LoadSpec.MapColumns.BY_NAME
                        && table.column(column.name()).isEmpty())
                .map(this::column);
    }

    private Column column(Column result) {
        var given = ColumnType.parse(result.type());
        boolean keepsNulls = spec.nulls() == Nulls.KEEP && !required.contains(result.name());
        var type = given.withLeaves(leaf -> (leaf.is("Nothing") ? Scalar.TEXT : leaf)
                .nullable(keepsNulls && (leaf.nullable() || leaf.is("Nothing"))));
        return type.equals(given) ? result : new Column(result.name(), type.sql());
    }
}
