package io.tarn.query.gold;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Cube.Dimension;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Step;
import io.tarn.query.syntax.Statement;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A set of groups that holds all those in which rows changed: every combination of the values that changed rows have in
 * each dimension. Plain lists of values let ClickHouse skip the source's other files.
 */
final class Groups {
    private static final int MOST_VALUES = 5_000;

    /** The types whose values come back from text unchanged. Other dimensions do not narrow the set. */
    private static final Pattern PLAIN_TYPE = Pattern.compile(
            "(?:LowCardinality\\()?(?:Nullable\\()?(?:String|(?<time>Date|Date32|DateTime(?:\\('UTC'\\))?|DateTime64\\(\\d(?:, 'UTC')?\\))"
                    + "|U?Int\\d+|Bool|UUID|Decimal\\(.*)\\)*");

    private final Map<Dimension, Values> narrowing = new LinkedHashMap<>();

    private record Values(List<String> literals, boolean hasNull) {
        String test(String expression) {
            var tests = new StringJoiner(" OR ", "(", ")");
            if (!literals.isEmpty()) {
                tests.add("%s IN (%s)".formatted(expression, String.join(", ", literals)));
            }
            return (hasNull ? tests.add("isNull(" + expression + ")") : tests).toString();
        }
    }

    /** @return empty if no changed row passes the layer's filter */
    static Optional<Groups> touchedBy(List<Step> steps, Cube cube, Inputs inputs, ClickHouse clickHouse) {
        if (steps.isEmpty()) {
            return Optional.empty();
        }
        var changed = steps.stream().flatMap(Step::changed).collect(joining(") UNION ALL (", "(", ")"));
        var ungrouped = Statement.parse(cube.ungrouped());
        var summaries = cube.dimensionNames().stream()
                .map(cube::inner)
                .map(name -> "any(toTypeName(%1$s)), max(isNull(%1$s)), groupUniqArray(%2$d)(hex(toString(%1$s)))"
                        .formatted(name, MOST_VALUES + 1))
                .collect(joining(", "));
        var found = clickHouse
                .rows(
                        "SELECT %s, count() FROM (%s)"
                                .formatted(
                                        summaries,
                                        ungrouped.render(
                                                Map.of(ungrouped.references().getFirst(), changed))),
                        inputs.stepOptions())
                .getFirst();
        if (found.get(found.size() - 1).asLong() == 0) {
            return Optional.empty();
        }
        var groups = new Groups();
        int field = 0;
        for (Dimension dimension : cube.dimensions()) {
            var type = PLAIN_TYPE.matcher(found.get(field).asText());
            if (type.matches()) {
                var values = found.get(field + 2)
                        .valueStream()
                        .map(hex -> HexFormat.of().parseHex(hex.asText()))
                        .toList();
                groups.narrow(
                        dimension,
                        type.group("time") != null,
                        found.get(field + 1).asBoolean(),
                        values);
            }
            field += 3;
        }
        if (groups.narrowing.isEmpty()) {
            throw new NeedsRebuild("no dimension narrows down the groups that changed");
        }
        return Optional.of(groups);
    }

    String inSource() {
        return condition(Dimension::expression);
    }

    String inGold() {
        return condition(dimension -> Quote.name(dimension.name()));
    }

    private String condition(Function<Dimension, String> expression) {
        return narrowing.entrySet().stream()
                .map(entry -> entry.getValue().test(expression.apply(entry.getKey())))
                .collect(joining(" AND "));
    }

    /** @return whether the values could be used */
    boolean narrow(Dimension dimension, boolean isTime, boolean hasNull, List<byte[]> values) {
        boolean usable =
                values.size() <= MOST_VALUES && (!isTime || values.stream().allMatch(Groups::isNearTime));
        if (usable) {
            narrowing.put(
                    dimension,
                    new Values(values.stream().map(Quote::bytes).sorted().toList(), hasNull));
        }
        return usable;
    }

    /** ClickHouse clamps a far date when it reads one from text. */
    private static boolean isNearTime(byte[] value) {
        var text = new String(value, US_ASCII);
        return text.matches("\\d{4}-.*") && text.compareTo("1970") > 0 && text.compareTo("2106") < 0;
    }
}
