package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.LayerSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** Writes the SQL of a gold layer of dimensions and measures, which keeps a mergeable state for each aggregate. */
public final class Cube {
    public static final String STATE_PREFIX = "_tarn_";

    private final TableName table;
    private final Source source;
    private final List<Dimension> dimensions;
    private final List<Measure> measures;
    private final List<String> order;

    public record Dimension(String name, String expression) {}

    /** @param isRowByRow whether it is one table, of whose rows each counts by itself */
    record Source(String from, String where, boolean isRowByRow) {}

    /** @param order the names of the dimensions and measures, as the table has them */
    Cube(TableName table, Source source, List<Dimension> dimensions, List<Measure> measures, List<String> order) {
        this.table = table;
        this.source = source;
        this.dimensions = dimensions;
        this.measures = measures;
        this.order = order;
        if (measures.stream().allMatch(measure -> measure.states().isEmpty())) {
            throw TarnException.invalid("no measure has an aggregate. Write one like sum(amount).");
        }
        var names = new HashSet<String>();
        order.stream()
                .filter(name -> !names.add(name) || name.isBlank() || name.startsWith("_"))
                .findFirst()
                .ifPresent(name -> {
                    throw TarnException.invalid(
                            "'%s' cannot name a dimension or measure. Give each its own name, which does not start with '_'."
                                    .formatted(name));
                });
    }

    static Cube of(LayerSpec spec, Functions functions) {
        var from = new Tokens(requireNonNull(spec.from()));
        var tables = Statement.parse("FROM " + spec.from()).references();
        if (tables.size() != 1
                || tables.getFirst().alias() != null
                || tables.getFirst().span().end() <= from.size()
                || tables.getFirst().span().start() != 1) {
            throw TarnException.invalid("the field 'from' is not a table's name. Write it as namespace.table.");
        }
        var dimensions = spec.dimensions().stream().map(Cube::dimension).toList();
        return new Cube(
                spec.target(),
                new Source(
                        from.text(from.all()),
                        spec.where() == null ? "1" : Tokens.expression("where", spec.where()),
                        true),
                dimensions,
                spec.measures().entrySet().stream()
                        .map(measure -> Measure.of(measure.getKey(), measure.getValue(), functions))
                        .toList(),
                Stream.concat(dimensions.stream().map(Dimension::name), spec.measures().keySet().stream())
                        .toList());
    }

    /** Throws {@link NeedsRebuild} unless a changed row affects only the group that its dimensions name. */
    public void checkChangesStayInGroups() {
        if (!source.isRowByRow()) {
            throw new NeedsRebuild("its SQL has a join or a subquery, which a silver layer could keep current");
        }
        if (dimensions.isEmpty()) {
            throw new NeedsRebuild("it has no dimensions by which to find the groups that changed");
        }
    }

    public List<Dimension> dimensions() {
        return dimensions;
    }

    public List<String> dimensionNames() {
        return dimensions.stream().map(Dimension::name).toList();
    }

    /** The table's rows for the groups that meet the condition: dimensions and measures, then states. */
    public String groups(String condition) {
        return finished(allStates().map(Measure.State::column), states(condition));
    }

    /** For each group, its dimensions and states, under the names that {@link #groupsMergedWith} takes. */
    public String states() {
        return states("1");
    }

    /** As {@link #groups}, of the source's rows together with those whose {@link #states} another table has. */
    public String groupsMergedWith(String otherTable) {
        var merged = allStates().map(state -> state.mergeToState() + " AS " + state.column());
        return finished(merged, states() + " UNION ALL SELECT * FROM " + otherTable) + groupBy(dimensionNames());
    }

    /** The quoted names of the columns of {@link #groups}. */
    public String columns() {
        return Stream.concat(order.stream().map(Quote::name), allStates().map(Measure.State::column))
                .collect(joining(", "));
    }

    /** The dimensions of each of the source's rows. */
    public String ungrouped() {
        return "SELECT %s FROM %s WHERE %s"
                .formatted(computed(dimensionNames()).collect(joining(", ")), source.from(), source.where());
    }

    /** What {@link #ungrouped} calls a dimension. Its own name might hide a column that a measure reads. */
    public String inner(String dimension) {
        return STATE_PREFIX + "_" + dimensionNames().indexOf(dimension);
    }

    /** The measures at a coarser grain, from the stored states. */
    public String rollup(List<String> by) {
        for (String name : by) {
            if (!dimensionNames().contains(name) || by.indexOf(name) != by.lastIndexOf(name)) {
                throw new TarnException(
                        ErrorCode.UNKNOWN_COLUMN,
                        "cannot roll %s up by '%s'. Name each of %s at most once."
                                .formatted(table, name, dimensionNames()));
            }
        }
        var columns = Stream.concat(
                by.stream().map(Quote::name), measures.stream().map(measure -> measure.as(Measure.State::merge)));
        return "SELECT %s FROM %s%s%s"
                .formatted(columns.collect(joining(", ")), table, clause("GROUP BY", Quote.names(by)), sorted(by));
    }

    /** What {@link #rollup} gives, but from the source's rows. */
    public String afresh(List<String> by) {
        var aggregates = allStates().map(state -> state.plain() + " AS " + state.column());
        var columns = Stream.concat(
                by.stream().map(this::named), measures.stream().map(measure -> measure.as(Measure.State::column)));
        return select(columns, grouped(by, aggregates, "1")) + sorted(by);
    }

    private String finished(Stream<String> stateColumns, String rows) {
        var plain = order.stream()
                .map(name -> measures.stream()
                        .filter(measure -> measure.name().equals(name))
                        .map(measure -> measure.as(state -> "finalizeAggregation(" + state.column() + ")"))
                        .findFirst()
                        .orElseGet(() -> named(name)));
        return select(Stream.concat(plain, stateColumns), rows);
    }

    private String states(String condition) {
        return grouped(dimensionNames(), allStates().map(state -> state.build() + " AS " + state.column()), condition);
    }

    private Stream<Measure.State> allStates() {
        return measures.stream().flatMap(measure -> measure.states().stream());
    }

    private String grouped(List<String> by, Stream<String> aggregates, String condition) {
        return "SELECT %s FROM %s WHERE %s AND %s%s"
                .formatted(
                        Stream.concat(computed(by), aggregates).collect(joining(", ")),
                        source.from(),
                        source.where(),
                        condition,
                        groupBy(by));
    }

    private String groupBy(List<String> by) {
        return clause("GROUP BY", by.stream().map(this::inner).collect(joining(", ")));
    }

    private Stream<String> computed(List<String> by) {
        return by.stream()
                .map(name -> dimensions.get(dimensionNames().indexOf(name)).expression() + " AS " + inner(name));
    }

    private String named(String dimension) {
        return inner(dimension) + " AS " + Quote.name(dimension);
    }

    private static String select(Stream<String> columns, String rows) {
        return columns.collect(joining(", ", "SELECT ", " FROM (" + rows + ")"));
    }

    private static String sorted(List<String> by) {
        return clause("ORDER BY", Quote.names(by));
    }

    private static String clause(String keyword, String list) {
        return list.isEmpty() ? "" : " " + keyword + " " + list;
    }

    private static Dimension dimension(String text) {
        var tokens = new Tokens(text);
        int last = tokens.size() - 1;
        if (!tokens.get(last).isName() || (last > 0 && !tokens.get(last - 1).is("AS"))) {
            throw TarnException.invalid(
                    "the dimension '%s' has no name. Write a column, or an expression followed by AS and a name."
                            .formatted(text));
        }
        var expression = Tokens.expression("dimensions", tokens.text(new Span(0, last == 0 ? 1 : last - 1)));
        return new Dimension(tokens.get(last).value(), expression);
    }
}
