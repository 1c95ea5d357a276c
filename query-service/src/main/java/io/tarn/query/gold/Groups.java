package io.tarn.query.gold;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Cube.Dimension;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Step;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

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

    private static final Set<TypeID> PARTITION_TYPES = Set.of(TypeID.INTEGER, TypeID.LONG, TypeID.STRING, TypeID.DATE);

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
        return fromPartitions(steps, cube).or(() -> fromRows(steps, cube, inputs, clickHouse));
    }

    /** If the source is partitioned by every dimension, the changed files name the groups, and no row need be read. */
    private static Optional<Groups> fromPartitions(List<Step> steps, Cube cube) {
        var groups = new Groups();
        for (Dimension dimension : cube.dimensions()) {
            var tokens = new Tokens(dimension.expression());
            boolean isBareName = tokens.size() == 3 && tokens.get(1).isName();
            var column = isBareName
                    ? steps.getFirst()
                            .to()
                            .schema()
                            .asStruct()
                            .field(tokens.get(1).value())
                    : null;
            var values =
                    column == null || !PARTITION_TYPES.contains(column.type().typeId())
                            ? null
                            : partitionValues(steps, column);
            if (column != null && values != null) {
                groups.narrow(
                        dimension,
                        column.type().typeId() == TypeID.DATE,
                        values.contains(null),
                        values.stream()
                                .filter(Objects::nonNull)
                                .map(value -> value.getBytes(UTF_8))
                                .toList());
            }
        }
        return groups.narrowing.size() == cube.dimensions().size() ? Optional.of(groups) : Optional.empty();
    }

    /** Null unless each file is partitioned by the column itself. */
    private static @Nullable Set<@Nullable String> partitionValues(List<Step> steps, NestedField column) {
        var values = new HashSet<@Nullable String>();
        for (Step step : steps) {
            for (DataFile file : step.files()) {
                var parts = step.to().metadata().spec(file.specId()).fields();
                var part = IntStream.range(0, parts.size())
                        .filter(index -> parts.get(index).sourceId() == column.fieldId()
                                && parts.get(index).transform().isIdentity())
                        .findFirst();
                if (part.isEmpty()) {
                    return null;
                }
                var value = file.partition().get(part.getAsInt(), Object.class);
                values.add(value == null ? null : Transforms.identity().toHumanString(column.type(), value));
            }
        }
        return values;
    }

    private static Optional<Groups> fromRows(List<Step> steps, Cube cube, Inputs inputs, ClickHouse clickHouse) {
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

    private void narrow(Dimension dimension, boolean isTime, boolean hasNull, List<byte[]> values) {
        if (values.size() <= MOST_VALUES && (!isTime || values.stream().allMatch(Groups::isNearTime))) {
            narrowing.put(
                    dimension, new Values(values.stream().map(Quote::bytes).toList(), hasNull));
        }
    }

    /** ClickHouse clamps a far date when it reads one from text. */
    private static boolean isNearTime(byte[] value) {
        var text = new String(value, US_ASCII);
        return text.matches("\\d{4}-.*") && text.compareTo("1970") > 0 && text.compareTo("2106") < 0;
    }
}
