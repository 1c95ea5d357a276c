package io.tarn.query.load.type;

import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.Nulls;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.type.ColumnType.ArrayOf;
import io.tarn.query.load.type.ColumnType.MapOf;
import io.tarn.query.load.type.ColumnType.Scalar;
import io.tarn.query.load.type.ColumnType.TupleOf;
import java.util.ArrayList;
import java.util.Collections;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * SQL that converts a value to another type, and SQL that tells whether that would change it. ClickHouse's own parsers
 * and casts wrap, clamp and cut without a word.
 *
 * @param value meaningless where {@code misfit} is true
 */
public record Fit(String value, String misfit) {
    public static final String NEVER = "0";

    private static final int SHOWN_CHARACTERS = 200;

    /** For a result on its way into a column. */
    public static Fit into(String expression, ColumnType from, ColumnType to, Nulls nulls) {
        return new Rules(nulls, false, 0).fit(expression, from, to);
    }

    /** For a field as it came from a file or topic: text, which must be UTF-8, or a number that was read as a float. */
    public static Fit parsing(String expression, ColumnType from, ColumnType to) {
        return new Rules(Nulls.KEEP, true, 0).fit(expression, from, to);
    }

    /** True if any of the conditions is. Under OR and AND, ClickHouse would work out a conversion again for each use. */
    public static String any(Stream<String> conditions) {
        var possible = conditions.filter(condition -> !condition.equals(NEVER)).toList();
        return possible.isEmpty() ? NEVER : "greatest(0, " + String.join(", ", possible) + ")";
    }

    /** SQL for the words that say what is wrong with the value of the expression. */
    public static String reason(String expression, String column, String type) {
        var text = "ifNull(toString(%s), '')".formatted(expression);
        var hint = type.matches(".*DateTime(64)?\\((\\d, )?'(?!UTC').*")
                ? ". If that zone's clocks skip this time, give it with its offset from UTC"
                : type.matches("(?s).*(Map|Tuple)\\(.*") ? ", or has a key twice" : "";
        return "multiIf(isNull(%s), %s, NOT isValidUTF8(%s), %s, concat('the value \\'', leftUTF8(%s, %d), %s))"
                .formatted(
                        expression,
                        Quote.text("'%s' is null, which %s cannot hold. Make it Nullable, or set 'nulls: defaults'"
                                .formatted(column, type)),
                        text,
                        Quote.text("'%s' is not text in UTF-8. Name the file's encoding in 'from.encoding'"
                                .formatted(column)),
                        text,
                        SHOWN_CHARACTERS,
                        Quote.text("' of '%s' does not fit its type, %s%s".formatted(column, type, hint)));
    }

    private record Rules(Nulls nulls, boolean isParsing, int depth) {
        Fit fit(String x, ColumnType from, ColumnType to) {
            return switch (to) {
                case Scalar scalar when from instanceof Scalar source -> scalar(x, source, scalar);
                case Scalar scalar
                when scalar.is("String|JSON") -> scalar("toJSONString(" + x + ")", Scalar.TEXT, scalar);
                case Scalar scalar when !scalar.canBeNull() -> new Fit(cast(x, to), NEVER);
                case ArrayOf array when from instanceof ArrayOf source -> array(x, source.element(), array.element());
                case MapOf map when from instanceof MapOf source -> map(x, source, map);
                case TupleOf tuple when from instanceof TupleOf source -> tuple(x, source, tuple);
                default -> {
                    if (to instanceof Scalar || !(from instanceof Scalar text && text.is("String|Nothing"))) {
                        throw mismatch(from, to);
                    }
                    yield unpacked(cast(x, Scalar.TEXT), to);
                }
            };
        }

        private Fit scalar(String given, Scalar from, Scalar to) {
            if (to.is("Nothing")) {
                return new Fit("NULL", "isNotNull(" + given + ")");
            }
            if (isParsing && from.equals(Scalar.FLOAT)) {
                var exact = to.equals(Scalar.FLOAT)
                        ? "isFinite(%1$s)"
                        : "abs(%1$s) < 9007199254740992 AND %1$s = trunc(%1$s)";
                return new Fit(cast(given, to), ("ifNull(NOT (" + exact + "), 0)").formatted(given));
            }
            if (!to.canBeNull()) {
                return new Fit(
                        cast(to.is("JSON") && from.is("String") ? "ifNull(" + given + ", '{}')" : given, to), NEVER);
            }
            var x = from.is("String") && !to.is("(Fixed)?String|Enum.*") ? "nullIf(" + given + ", '')" : given;
            boolean mayBeNull = from.nullable() || !x.equals(given);
            boolean alwaysFits = from.bare().equals(to.bare()) || from.is("Nothing") || to.is("String");
            var converted = cast(alwaysFits ? x : Scalars.orNull(x, from, to), to.nullable(true));
            var misfit = any(Stream.of(
                    alwaysFits ? NEVER : "least(isNotNull(%s), isNull(%s))".formatted(x, converted),
                    isParsing && to.is("String") ? "ifNull(NOT isValidUTF8(%s), 0)".formatted(x) : NEVER,
                    mayBeNull && !to.nullable() && nulls == Nulls.KEEP ? "isNull(" + x + ")" : NEVER));
            return new Fit(
                    nulls == Nulls.DEFAULTS
                            ? "ifNull(%s, defaultValueOfTypeName(%s))".formatted(converted, Quote.text(to.bare()))
                            : to.nullable() ? converted : "assumeNotNull(" + converted + ")",
                    misfit);
        }

        private Fit array(String x, ColumnType from, ColumnType to) {
            var element = "_tarn_element" + depth;
            var each = new Rules(nulls, isParsing, depth + 1).fit(element, from, to);
            return new Fit(
                    "arrayMap(%s -> %s, %s)".formatted(element, each.value(), x),
                    each.misfit().equals(NEVER)
                            ? NEVER
                            : "arrayExists(%s -> %s, %s)".formatted(element, each.misfit(), x));
        }

        private Fit map(String x, MapOf from, MapOf to) {
            var keys = array("mapKeys(" + x + ")", from.key(), to.key());
            var values = array("mapValues(" + x + ")", from.value(), to.value());
            return new Fit(
                    "mapFromArrays(%s, %s)".formatted(keys.value(), values.value()),
                    any(Stream.of(
                            keys.misfit(),
                            values.misfit(),
                            isParsing || !from.key().equals(to.key()) ? repeats(keys.value()) : NEVER)));
        }

        private Fit tuple(String x, TupleOf from, TupleOf to) {
            boolean byName = to.names().stream()
                    .anyMatch(name -> Names.find(name, from.names()).isPresent());
            if (!byName && from.elements().size() != to.elements().size()) {
                throw mismatch(from, to);
            }
            var unused = new TreeSet<>(
                    IntStream.range(0, from.elements().size()).boxed().toList());
            var fits = new ArrayList<Fit>();
            for (int at = 0; at < to.elements().size(); at++) {
                int source = byName
                        ? Names.find(to.names().get(at), from.names())
                                .map(from.names()::indexOf)
                                .orElse(-1)
                        : at;
                unused.remove(source);
                fits.add(
                        source < 0
                                ? fit("NULL", Scalar.UNKNOWN, to.elements().get(at))
                                : fit(
                                        element(x, source),
                                        from.elements().get(source),
                                        to.elements().get(at)));
            }
            return new Fit(
                    cast(fits.stream().map(Fit::value).collect(joining(", ", "tuple(", ")")), to),
                    any(Stream.concat(
                            fits.stream().map(Fit::misfit),
                            unused.stream()
                                    .map(lost -> "ifNull(toJSONString(%s) NOT IN ('null', '[]', '{}'), 0)"
                                            .formatted(element(x, lost))))));
        }

        /** JSON in a text, as in a cell of a CSV file. One level at a time, since JSONExtract hides what it cannot read. */
        private Fit unpacked(String text, ColumnType to) {
            ColumnType level = switch (to) {
                case TupleOf tuple ->
                    new TupleOf(
                            tuple.names(), Collections.nCopies(tuple.elements().size(), Scalar.TEXT));
                case MapOf _ -> new MapOf(Scalar.TEXT.nullable(false), Scalar.TEXT);
                default -> new ArrayOf(Scalar.TEXT);
            };
            var json = "ifNull(" + text + ", '')";
            boolean object = to instanceof MapOf
                    || (to instanceof TupleOf tuple && !tuple.names().isEmpty());
            var inner = fit("JSONExtract(%s, %s)".formatted(json, Quote.text(level.sql())), level, to);
            var otherKind = "(%1$s != '' AND JSONType(%1$s) != '%2$s')".formatted(json, object ? "Object" : "Array");
            return new Fit(
                    inner.value(),
                    any(Stream.of(
                            otherKind, object ? repeats("JSONExtractKeys(" + json + ")") : NEVER, inner.misfit())));
        }

        /** A look-up would find only the first value of such a key. */
        private static String repeats(String keys) {
            return "length(arrayDistinct(%1$s)) != length(%1$s)".formatted(keys);
        }

        private static String element(String tuple, int index) {
            return "tupleElement(%s, %d)".formatted(tuple, index + 1);
        }

        private static String cast(String x, ColumnType type) {
            return "CAST(%s, %s)".formatted(x, Quote.text(type.sql()));
        }

        private static TarnException mismatch(ColumnType from, ColumnType to) {
            return new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "a value of type %s cannot become one of type %s. Convert it in the load's SQL."
                            .formatted(from.sql(), to.sql()));
        }
    }
}
