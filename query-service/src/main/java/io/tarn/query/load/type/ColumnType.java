package io.tarn.query.load.type;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A ClickHouse type, as far as it decides which values fit. */
public sealed interface ColumnType {
    /** The same nesting, with other types for the values in it. The keys of maps stay. */
    ColumnType withLeaves(UnaryOperator<Scalar> change);

    /** The type in ClickHouse's SQL. */
    String sql();

    record Scalar(String name, List<String> arguments, boolean nullable) implements ColumnType {
        public static final Scalar TEXT = new Scalar("String", List.of(), true);

        public static final Scalar INTEGER = of("Int64");
        public static final Scalar FLOAT = of("Float64");

        /** Of a field that has only been seen as null. */
        public static final Scalar UNKNOWN = new Scalar("Nothing", List.of(), true);

        private static final Pattern NULLABLE = Pattern.compile(
                "U?Int\\d+|B?Float\\d+|Decimal|Bool|(Fixed)?String|Date(32|Time|Time64)?|Time(64)?|Enum\\d+|UUID|IPv[46]|Nothing");

        static Scalar of(String name, String... arguments) {
            return new Scalar(name, List.of(arguments), true);
        }

        public Scalar nullable(boolean wanted) {
            return new Scalar(name, arguments, wanted && canBeNull());
        }

        public boolean is(String namePattern) {
            return name.matches(namePattern);
        }

        boolean canBeNull() {
            return NULLABLE.matcher(name).matches();
        }

        int number(int argument) {
            return Integer.parseInt(arguments.get(argument));
        }

        /** Without {@code Nullable}. */
        String bare() {
            return arguments.isEmpty() ? name : name + "(" + String.join(", ", arguments) + ")";
        }

        @Override
        public ColumnType withLeaves(UnaryOperator<Scalar> change) {
            return change.apply(this);
        }

        @Override
        public String sql() {
            return nullable ? "Nullable(" + bare() + ")" : bare();
        }
    }

    record ArrayOf(ColumnType element) implements ColumnType {
        @Override
        public ColumnType withLeaves(UnaryOperator<Scalar> change) {
            return new ArrayOf(element.withLeaves(change));
        }

        @Override
        public String sql() {
            return "Array(" + element.sql() + ")";
        }
    }

    record MapOf(ColumnType key, ColumnType value) implements ColumnType {
        @Override
        public ColumnType withLeaves(UnaryOperator<Scalar> change) {
            return new MapOf(key, value.withLeaves(change));
        }

        @Override
        public String sql() {
            return "Map(" + key.sql() + ", " + value.sql() + ")";
        }
    }

    /** @param names empty if the elements have none */
    record TupleOf(List<String> names, List<ColumnType> elements) implements ColumnType {
        static TupleOf of(Map<String, ColumnType> fields) {
            return new TupleOf(List.copyOf(fields.keySet()), List.copyOf(fields.values()));
        }

        Map<String, ColumnType> fields() {
            var fields = new LinkedHashMap<String, ColumnType>();
            IntStream.range(0, names.size()).forEach(at -> fields.put(names.get(at), elements.get(at)));
            return fields;
        }

        @Override
        public ColumnType withLeaves(UnaryOperator<Scalar> change) {
            return new TupleOf(
                    names,
                    elements.stream().map(type -> type.withLeaves(change)).toList());
        }

        @Override
        public String sql() {
            return IntStream.range(0, elements.size())
                    .mapToObj(at -> (names.isEmpty() ? "" : Quote.name(names.get(at)) + " ")
                            + elements.get(at).sql())
                    .collect(joining(", ", "Tuple(", ")"));
        }
    }

    /** The same nesting as JSON has it, in which the keys of maps are text. */
    default ColumnType asJson(UnaryOperator<Scalar> leaf) {
        return switch (this) {
            case Scalar scalar -> leaf.apply(scalar);
            case ArrayOf array -> new ArrayOf(array.element().asJson(leaf));
            case MapOf map -> new MapOf(Scalar.TEXT.nullable(false), map.value().asJson(leaf));
            case TupleOf tuple ->
                new TupleOf(
                        tuple.names(),
                        tuple.elements().stream()
                                .map(element -> element.asJson(leaf))
                                .toList());
        };
    }

    /** @param type as ClickHouse prints it */
    static ColumnType parse(String type) {
        var tokens = new Tokens(type);
        return parse(tokens, tokens.all());
    }

    private static ColumnType parse(Tokens tokens, Tokens.Span span) {
        var name = tokens.get(span.start()).text();
        var parts = span.end() - span.start() <= 3
                ? List.<Tokens.Span>of()
                : tokens.split(
                        new Tokens.Span(span.start() + 2, span.end() - 1),
                        at -> tokens.get(at).is(","));
        return switch (name) {
            case "Nullable" -> {
                var inner = parse(tokens, parts.getFirst());
                yield inner instanceof Scalar scalar ? scalar.nullable(true) : inner;
            }
            case "LowCardinality", "SimpleAggregateFunction" -> parse(tokens, parts.getLast());
            case "Array" -> new ArrayOf(parse(tokens, parts.getFirst()));
            case "Map" -> new MapOf(parse(tokens, parts.getFirst()), parse(tokens, parts.getLast()));
            case "Tuple" -> tuple(tokens, parts);
            case "Nested" -> new ArrayOf(tuple(tokens, parts));
            default -> new Scalar(name, parts.stream().map(tokens::text).toList(), false);
        };
    }

    private static TupleOf tuple(Tokens tokens, List<Tokens.Span> parts) {
        var names = new ArrayList<String>();
        var elements = new ArrayList<ColumnType>();
        for (var part : parts) {
            boolean named = tokens.get(part.start() + 1).isName();
            if (named) {
                names.add(tokens.get(part.start()).value());
            }
            elements.add(parse(tokens, new Tokens.Span(part.start() + (named ? 1 : 0), part.end())));
        }
        return new TupleOf(names, elements);
    }
}
