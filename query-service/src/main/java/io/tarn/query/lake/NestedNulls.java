package io.tarn.query.lake;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** ClickHouse has no NULL list, map or struct, and reads one as empty. This knows where that can happen. */
public final class NestedNulls {
    private NestedNulls() {}

    /** Silver has ClickHouse's own values, of which only a vector is ever stored as NULL. */
    public static boolean mayBeIn(Version version, NestedField column) {
        boolean isSilver = Optional.ofNullable(version.snapshot())
                .flatMap(Stamps::layerMark)
                .isPresent();
        return (!isSilver || isVector(column.type()))
                && tests("", column, 0).findAny().isPresent();
    }

    public static boolean isVector(Type type) {
        return type.isListType() && type.asListType().elementType().typeId() == Type.TypeID.FLOAT;
    }

    /** The column, for readers whom Tarn cannot warn. It fails on a value that may stand for NULL, unless they accept that. */
    static String guarded(Version version, NestedField column) {
        var name = Quote.name(column.name());
        return "if(throwIf((%s) AND NOT getSetting('input_format_null_as_default'), %s), %s, %3$s) AS %3$s"
                .formatted(
                        tests(name, column, 0).collect(joining(" OR ")),
                        Quote.text(
                                "column '%s' of %s has a list, map or struct that may be NULL, which ClickHouse reads as empty. Leave the column out, or accept that with SETTINGS input_format_null_as_default = 1"
                                        .formatted(column.name(), version.name())),
                        name);
    }

    /** One of them holds if the value, or one inside it, is what a NULL reads as. */
    private static Stream<String> tests(String value, NestedField field, int depth) {
        var type = field.type();
        if (!type.isNestedType()) {
            return Stream.empty();
        }
        var isBlank = type.isStructType() ? "toString(%s) = toString(defaultValueOfArgumentType(%1$s))" : "empty(%s)";
        return Stream.concat(
                field.isOptional() ? Stream.of(isBlank.formatted(value)) : Stream.empty(),
                testsInside(value, type.asNestedType(), depth));
    }

    private static Stream<String> testsInside(String value, Type.NestedType type, int depth) {
        var fields = type.fields();
        if (type.isStructType()) {
            return IntStream.range(0, fields.size())
                    .boxed()
                    .flatMap(index ->
                            tests("tupleElement(%s, %d)".formatted(value, index + 1), fields.get(index), depth));
        }
        var member = "_tarn_" + depth;
        var members = type.isMapType() ? "mapValues(" + value + ")" : value;
        return tests(member, fields.getLast(), depth + 1)
                .map(test -> "arrayExists(%s -> %s, %s)".formatted(member, test, members));
    }
}
