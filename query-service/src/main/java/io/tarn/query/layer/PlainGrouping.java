package io.tarn.query.layer;

import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.layer.Cube.Dimension;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads {@code SELECT dimensions, aggregates FROM ... WHERE ... GROUP BY dimensions} as a cube, where the two are sure to agree. */
final class PlainGrouping {
    private static final String[] OTHER_CLAUSES =
            "UNION EXCEPT INTERSECT HAVING QUALIFY WINDOW LIMIT OFFSET FETCH TOP SETTINGS WITH DISTINCT ROLLUP CUBE GROUPING"
                    .split(" ", -1);
    private static final String[] OPERATORS = "AND OR NOT IS NULL CASE WHEN THEN ELSE END AS DIV MOD".split(" ", -1);

    private final Statement statement;
    private final Tokens tokens;
    private final Functions functions;

    /** @param measure null for a dimension */
    private record Item(
            String name,
            Span whole,
            Span expression,
            @Nullable Measure measure) {}

    private PlainGrouping(Statement statement, Functions functions) {
        this.statement = statement;
        this.functions = functions;
        tokens = statement.tokens();
    }

    /** Throws {@link NeedsRebuild} for any other query. */
    static Cube read(TableName table, Statement statement, Functions functions) {
        try {
            return new PlainGrouping(statement, functions).cube(table);
        } catch (TarnException unfit) {
            throw new NeedsRebuild("its SQL has a column that cannot be a dimension or a measure");
        }
    }

    private Cube cube(TableName table) {
        int other = find(OTHER_CLAUSES);
        if (other < tokens.size()) {
            throw new NeedsRebuild("its SQL has " + tokens.get(other).text());
        }
        int from = find("FROM");
        int order = find("ORDER");
        int group = Math.min(order, find("GROUP"));
        int where = Math.min(group, find("WHERE"));
        if (!tokens.get(0).is("SELECT") || from >= where) {
            throw new NeedsRebuild("its SQL is not one SELECT from a table");
        }
        var source = new Span(from + 1, where);
        boolean oneTable = statement.references().size() == 1
                && statement.references().getFirst().span().equals(source);
        var items = list(1, from).stream().map(span -> item(span, oneTable)).toList();
        var dimensions = items.stream().filter(item -> item.measure() == null).toList();
        if (dimensions.size() == items.size()) {
            throw new NeedsRebuild("its SQL has no aggregate");
        }
        var keys = group < order ? list(group + 2, order) : List.<Span>of();
        checkKeys(keys, items, dimensions);
        items.forEach(item -> checkHidesNothing(item, new Span(1, group), keys));
        var filter = new Span(Math.min(where + 1, group), group);
        return new Cube(
                table,
                new Cube.Source(
                        tokens.text(source),
                        where < group ? "(" + tokens.text(filter) + ")" : "1",
                        oneTable && indexes(filter).noneMatch(index -> tokens.isKeyword(index, "SELECT"))),
                dimensions.stream()
                        .map(item ->
                                new Dimension(item.name(), Tokens.expression("sql", tokens.text(item.expression()))))
                        .toList(),
                items.stream().map(Item::measure).filter(Objects::nonNull).toList(),
                items.stream().map(Item::name).toList());
    }

    private Item item(Span span, boolean oneTable) {
        int last = span.end() - 1;
        boolean named = tokens.get(last - 1).is("AS") && tokens.get(last).isName();
        var expression = named ? new Span(span.start(), last - 1) : span;
        if (count(expression, "AS") > count(expression, "CAST")) {
            throw new NeedsRebuild("its SQL gives a name inside an expression");
        }
        var name = named ? tokens.get(last).value() : ownName(span, oneTable);
        var measure = Measure.of(name, tokens.text(expression), functions);
        if (measure.states().isEmpty()) {
            return new Item(name, span, expression, null);
        }
        checkOnlyAggregates(measure);
        return new Item(name, span, expression, measure);
    }

    /** Only where it is plain what ClickHouse calls the column. */
    private String ownName(Span span, boolean oneTable) {
        int length = span.end() - span.start();
        var last = tokens.get(span.end() - 1);
        if (last.isName() && (length == 1 || (length == 3 && oneTable && tokens.isDottedPair(span.start())))) {
            return last.value();
        }
        var call = indexes(span).mapToObj(index -> tokens.get(index).text()).collect(joining());
        if (length <= 4 && call.matches("\\w+\\((\\*|\\w*)\\)")) {
            return call.replace("*", "");
        }
        throw new NeedsRebuild("its column %s has no name after AS".formatted(tokens.text(span)));
    }

    /** A dimension outside the aggregates would have no value at a coarser grain. */
    private static void checkOnlyAggregates(Measure measure) {
        var outside = new Tokens(measure.as(_ -> "0"));
        boolean readsColumn = IntStream.range(0, outside.size())
                .anyMatch(index -> outside.get(index).isName()
                        && !outside.isCall(index)
                        && !outside.get(index).is(OPERATORS)
                        && !outside.get(index - 1).is("AS"));
        if (readsColumn
                || measure.states().stream().anyMatch(state -> state.function().matches(".*(State|Merge).*"))) {
            throw new NeedsRebuild("its column '%s' is not made of plain aggregates alone".formatted(measure.name()));
        }
    }

    private void checkKeys(List<Span> keys, List<Item> items, List<Item> dimensions) {
        if (keys.size() == 1 && tokens.text(keys.getFirst()).equalsIgnoreCase("ALL")) {
            return;
        }
        var grouped = new HashSet<@Nullable Item>();
        for (Span key : keys) {
            grouped.add(items.stream()
                    .filter(item -> words(key).equals(words(item.expression()))
                            || words(key).equals(List.of(item.name()))
                            || tokens.text(key).equals(Integer.toString(items.indexOf(item) + 1)))
                    .findFirst()
                    .orElse(null));
        }
        if (!grouped.equals(new HashSet<>(dimensions))) {
            throw new NeedsRebuild("its SQL does not group by just the columns that it selects");
        }
    }

    /** Anywhere else in the query, ClickHouse takes a column's new name for its expression. A cube would not. */
    private void checkHidesNothing(Item item, Span beforeGrouping, List<Span> keys) {
        if (item.whole().equals(item.expression()) || words(item.expression()).equals(List.of(item.name()))) {
            return;
        }
        var longKeys = keys.stream().filter(key -> key.end() > key.start() + 1).flatMapToInt(PlainGrouping::indexes);
        if (IntStream.concat(indexes(beforeGrouping), longKeys)
                .filter(index ->
                        index < item.whole().start() || index >= item.whole().end())
                .anyMatch(index -> tokens.get(index).isName()
                        && tokens.get(index).value().equals(item.name())
                        && !tokens.isCall(index)
                        && !tokens.get(index - 1).is(".", "AS"))) {
            throw new NeedsRebuild("its SQL uses the name '%s' in another expression".formatted(item.name()));
        }
    }

    /** The first of these words outside brackets, or the end. */
    private int find(String... keywords) {
        return tokens.split(tokens.all(), index -> tokens.isKeyword(index, keywords))
                .getFirst()
                .end();
    }

    private List<Span> list(int start, int end) {
        return tokens.split(new Span(start, end), index -> tokens.get(index).is(","));
    }

    private List<String> words(Span span) {
        return indexes(span)
                .mapToObj(tokens::get)
                .map(token -> token.isName() ? token.value() : token.text())
                .toList();
    }

    private long count(Span span, String word) {
        return indexes(span).filter(index -> tokens.get(index).is(word)).count();
    }

    private static IntStream indexes(Span span) {
        return IntStream.range(span.start(), span.end());
    }
}
