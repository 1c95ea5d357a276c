package io.tarn.query.load.type;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.load.type.ColumnType.ArrayOf;
import io.tarn.query.load.type.ColumnType.Scalar;
import io.tarn.query.load.type.ColumnType.TupleOf;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the values of a field have looked like, and the type that holds them. ClickHouse's own inference fails on one bad
 * record, and takes 007 for a number.
 */
public final class Shape {
    private static final int MOST_FIELDS = 2_000;
    private static final int MOST_NESTED_FIELDS = 200;
    private static final int DEEPEST = 8;
    private static final int FLOAT_DIGITS = 17;
    private static final int DECIMAL_DIGITS = 38;
    private static final Pattern NUMBER = Pattern.compile("-?(\\d+)(?:\\.(\\d+))?([eE][-+]?\\d+)?");

    /** Of two kinds that are as frequent, the earlier wins. */
    private enum Kind {
        TEXT,
        NUMBER,
        TIME,
        BOOLEAN,
        ARRAY,
        OBJECT
    }

    private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
    private final Map<String, Shape> fields = new LinkedHashMap<>();
    private @Nullable Shape element;
    private boolean fractional;
    private boolean zeroPadded;
    private boolean beyondLong;
    private boolean beyondFloat;
    private int wholeDigits;
    private int fractionDigits;

    /** Of a second. Negative while there have only been dates. */
    private int timeDigits = -1;

    /** Headers differ in letter case from file to file. */
    public Shape column(String name) {
        return field(Names.find(name, fields.keySet()).orElse(name));
    }

    private Shape field(String name) {
        if (fields.size() >= MOST_FIELDS && !fields.containsKey(name)) {
            return new Shape();
        }
        return fields.computeIfAbsent(name, _ -> new Shape());
    }

    /** @param json at the first token of a value, which it is moved past */
    public void addJson(JsonParser json) throws IOException {
        switch (json.currentToken()) {
            case START_OBJECT -> {
                count(Kind.OBJECT);
                while (json.nextToken() == JsonToken.FIELD_NAME) {
                    var field = field(json.currentName());
                    json.nextToken();
                    field.addJson(json);
                }
            }
            case START_ARRAY -> {
                count(Kind.ARRAY);
                element = element == null ? new Shape() : element;
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    element.addJson(json);
                }
            }
            case VALUE_NULL -> {}
            case VALUE_STRING -> addText(json.getText());
            default -> addCell(json.getText());
        }
    }

    /** A value whose text alone tells what it is. */
    public void addCell(String cell) {
        var number = NUMBER.matcher(cell);
        if (number.matches()) {
            addNumber(cell, number.group(1), requireNonNullElse(number.group(2), ""), number.group(3) != null);
        } else if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
            count(Kind.BOOLEAN);
        } else if (!cell.isEmpty()) {
            addText(cell);
        }
    }

    /** @param isCalculatedWith whether a field's odd values should be bad records, rather than make it text */
    public Map<String, ColumnType> columns(Predicate<String> isCalculatedWith) {
        if (fields.size() >= MOST_FIELDS) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "the records have %d or more different fields. Tarn loads fewer.".formatted(MOST_FIELDS));
        }
        var columns = new LinkedHashMap<String, ColumnType>();
        fields.forEach((name, field) -> columns.put(name, field.type(isCalculatedWith.test(name), 0)));
        return columns;
    }

    /** The known columns, with the new ones and with room for finer values. A type never turns into another kind. */
    public static Map<String, ColumnType> widened(Map<String, ColumnType> known, Map<String, ColumnType> seen) {
        var all = new LinkedHashMap<>(known);
        seen.forEach((name, type) -> all.merge(Names.find(name, known.keySet()).orElse(name), type, Shape::widened));
        return all;
    }

    private static ColumnType widened(ColumnType known, ColumnType seen) {
        return switch (known) {
            case ArrayOf old when seen instanceof ArrayOf array -> new ArrayOf(widened(old.element(), array.element()));
            case TupleOf old when seen instanceof TupleOf tuple -> TupleOf.of(widened(old.fields(), tuple.fields()));
            case Scalar old when old.is("Nothing") -> seen;
            case Scalar old when seen instanceof Scalar scalar && isFiner(scalar, old) -> seen;
            default -> known;
        };
    }

    private static boolean isFiner(Scalar seen, Scalar old) {
        return switch (old.name()) {
            case "Int64" -> seen.is("Float64|Decimal");
            case "Date32" -> seen.is("DateTime64");
            case "DateTime64" -> seen.is("DateTime64") && seen.number(0) > old.number(0);
            case "Decimal" -> seen.is("Decimal") && seen.number(1) > old.number(1);
            default -> false;
        };
    }

    private void addText(String text) {
        var time = Scalars.TIME.matcher(text);
        if (!time.matches()) {
            count(Kind.TEXT);
            return;
        }
        count(Kind.TIME);
        if (text.length() > "2026-01-31".length() || text.compareTo("1900") < 0 || text.compareTo("2300") > 0) {
            timeDigits = Math.max(
                    timeDigits, requireNonNullElse(time.group("fraction"), "").length());
        }
    }

    private void addNumber(String text, String whole, String fraction, boolean hasExponent) {
        count(Kind.NUMBER);
        boolean integral = fraction.isEmpty() && !hasExponent;
        fractional |= !integral;
        zeroPadded |= whole.length() > 1 && whole.startsWith("0");
        wholeDigits = Math.max(wholeDigits, whole.length());
        fractionDigits = Math.max(fractionDigits, fraction.length());
        if (whole.length() + fraction.length() > FLOAT_DIGITS && whole.length() <= DECIMAL_DIGITS && !hasExponent) {
            beyondLong |= integral && new BigInteger(text).bitLength() >= Long.SIZE;
            beyondFloat |= (whole + fraction).replaceAll("^0+|0+$", "").length() > FLOAT_DIGITS;
        }
    }

    private void count(Kind kind) {
        counts.merge(kind, 1L, Long::sum);
    }

    private ColumnType type(boolean byMajority, int depth) {
        if (counts.isEmpty()) {
            return Scalar.UNKNOWN;
        }
        if ((counts.size() > 1 && !byMajority) || depth > DEEPEST) {
            return Scalar.TEXT;
        }
        return switch (Collections.max(counts.entrySet(), Map.Entry.comparingByValue())
                .getKey()) {
            case TEXT -> Scalar.TEXT;
            case BOOLEAN -> Scalar.of("Bool");
            case NUMBER -> number();
            case TIME ->
                timeDigits < 0 ? Scalar.of("Date32") : Scalar.of("DateTime64", timeDigits > 6 ? "9" : "6", "'UTC'");
            case ARRAY -> new ArrayOf(requireNonNull(element).type(byMajority, depth + 1));
            case OBJECT -> object(byMajority, depth);
        };
    }

    private ColumnType number() {
        if (zeroPadded
                || wholeDigits > DECIMAL_DIGITS
                || (beyondFloat && wholeDigits + fractionDigits > DECIMAL_DIGITS)) {
            return Scalar.TEXT;
        }
        if (!fractional) {
            return beyondLong ? Scalar.of("Int128") : Scalar.INTEGER;
        }
        return beyondFloat
                ? Scalar.of("Decimal", Integer.toString(DECIMAL_DIGITS), Integer.toString(fractionDigits))
                : Scalar.FLOAT;
    }

    private ColumnType object(boolean byMajority, int depth) {
        if (fields.isEmpty()) {
            return Scalar.UNKNOWN;
        }
        if (fields.size() > MOST_NESTED_FIELDS || fields.containsKey("") || fields.containsKey("null")) {
            return Scalar.TEXT;
        }
        var types = new LinkedHashMap<String, ColumnType>();
        fields.forEach((name, field) -> types.put(name, field.type(byMajority, depth + 1)));
        return TupleOf.of(types);
    }
}
