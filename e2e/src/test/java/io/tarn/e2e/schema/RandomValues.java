package io.tarn.e2e.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.e2e.rig.Mysql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;

/** SQL for values at and between the limits of a type. A lax session makes them fit their column. */
record RandomValues(Dice dice, boolean realDates) {
    static final String LAX = "SET sql_mode = 'ALLOW_INVALID_DATES'";

    private static final int[] CHARACTERS = "ab Z09\0\n\t\b\f\r\u001f\u007f\"'\\/,:[]{}?éß€Ωя東ｱ🦆𝄞"
            .codePoints()
            .toArray();

    RandomValues(Dice dice) {
        this(dice, false);
    }

    /** Without dates that do not exist, and without the nulls that a NOT NULL column turns into them. */
    RandomValues withRealDates() {
        return new RandomValues(dice, true);
    }

    /** @param type as information_schema's {@code data_type} names it */
    String of(String type) {
        if (realDates && type.matches("date|datetime|timestamp")) {
            return "'2001-02-03 04:05:06' + INTERVAL " + dice.digits(8) + " SECOND";
        }
        if (dice.oneIn(12)) {
            return "NULL";
        }
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> integer();
            case "bit", "set" -> Long.toUnsignedString(dice.bits() >>> dice.between(0, 63));
            case "enum" -> Integer.toString(dice.between(0, dice.oneIn(4) ? 256 : 12));
            case "decimal" -> decimal();
            case "float", "double" -> floating();
            case "year" -> dice.pick("0", "1901", "2155", Integer.toString(dice.between(1901, 2155)));
            case "date", "datetime" -> "'" + date() + " " + clock(23) + "'";
            case "timestamp" ->
                dice.oneIn(6)
                        ? "0"
                        : "FROM_UNIXTIME(" + dice.pick("1", "2147483646", dice.digits(9)) + fraction() + ")";
            case "time" ->
                "'" + dice.maybe(2, "-") + dice.pick(clock(838), clock(1), "00:00:00" + fraction(), "838:59:59") + "'";
            case "json" -> dice.oneIn(3) ? "JSON_EXTRACT(JSON_ARRAY(" + jsonScalar() + "), '$[0]')" : jsonContainer(3);
            case "geometry", "point" -> "POINT(" + dice.digits(3) + ", -" + dice.digits(2) + ".5)";
            case "vector" ->
                "STRING_TO_VECTOR('[" + dice.joined(dice.between(1, 3), ",", () -> dice.digits(3) + ".1") + "]')";
            case "uuid", "inet6" ->
                "x'" + dice.joined(8, "", () -> dice.pick("0000", "0000", "0000", "ffff", hex(2))) + "'";
            case "inet4" -> "x'" + hex(4) + "'";
            default -> type.endsWith("char") || type.endsWith("text") ? text() : "x'" + hex(length()) + "'";
        };
    }

    private String integer() {
        var edge = BigInteger.TWO.pow(dice.pick(List.of(0, 7, 8, 15, 16, 23, 24, 31, 32, 63, 64)));
        return dice.oneIn(2)
                ? Long.toString(dice.bits() >> dice.between(0, 63))
                : dice.maybe(3, "-") + edge.subtract(BigInteger.valueOf(dice.between(0, 1)));
    }

    private String decimal() {
        return dice.maybe(2, "-") + dice.digits(dice.between(1, dice.oneIn(3) ? 35 : 4)) + "."
                + "0".repeat(dice.between(0, 3)) + dice.digits(dice.between(1, 25));
    }

    private String floating() {
        double any = Double.longBitsToDouble(dice.bits());
        return dice.pick(
                Double.isFinite(any)
                        ? new BigDecimal(Double.toString(any)).unscaledValue() + "e"
                                + -BigDecimal.valueOf(any).scale()
                        : "0e0",
                dice.maybe(2, "-") + dice.digits(dice.between(1, 17)) + "e" + dice.between(-34, 18),
                dice.pick(
                        "0e0",
                        "-0e0",
                        "5e-324",
                        "1e-45",
                        "16777215e0",
                        "1.7976931348623157e308",
                        "1e15",
                        "1e23",
                        "1234567890123456.5e0"));
    }

    private String date() {
        return dice.oneIn(5)
                ? dice.pick(
                        "0000-00-00",
                        "0001-01-01",
                        "9999-12-31",
                        "1582-10-10",
                        "1969-12-31",
                        "0000-02-03",
                        "2000-02-29",
                        "1900-02-29")
                : "%04d-%02d-%02d".formatted(dice.between(0, 9999), dice.between(0, 12), dice.between(0, 31));
    }

    private String clock(int maxHours) {
        return "%02d:%02d:%02d".formatted(dice.between(0, maxHours), dice.between(0, 59), dice.between(0, 59))
                + fraction();
    }

    private String fraction() {
        return dice.pick("", ".000001", ".5", "." + dice.digits(6));
    }

    String text() {
        var text =
                dice.joined(length(), "", () -> Character.toString(CHARACTERS[dice.between(0, CHARACTERS.length - 1)]))
                        + dice.maybe(4, "  ");
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    private int length() {
        return dice.between(0, dice.oneIn(8) ? 300 : 6);
    }

    private String hex(int bytes) {
        return dice.joined(bytes, "", () -> dice.pick("00", "20", HexFormat.of().toHexDigits((byte) dice.bits())));
    }

    String jsonContainer(int depth) {
        Supplier<String> value = () -> depth > 0 && dice.oneIn(3) ? jsonContainer(depth - 1) : jsonScalar();
        return dice.oneIn(2)
                ? "JSON_ARRAY(" + dice.joined(dice.between(0, 5), ", ", value) + ")"
                : "JSON_OBJECT("
                        + dice.joined(
                                dice.between(0, 5),
                                ", ",
                                () -> dice.pick("'a'", "'bb'", "'odd key'", "'é'", text()) + ", " + value.get())
                        + ")";
    }

    String jsonScalar() {
        return switch (dice.between(0, 9)) {
            case 0 -> dice.pick("NULL", "TRUE", "FALSE", dice.oneIn(30) ? "REPEAT('x', 70000)" : "''");
            case 1, 2 -> integer();
            case 3 -> decimal();
            case 4, 5 -> floating();
            case 6 ->
                dice.pick(
                        "CAST(" + of("date") + " AS DATE)",
                        "CAST(" + of("date") + " AS DATETIME(6))",
                        "CAST(" + of("time") + " AS TIME(6))");
            case 7 -> Mysql.isMariadb() ? text() : "x'" + hex(length()) + "'";
            default -> text();
        };
    }

    /** An edit of the column that the server may log as a diff. */
    String jsonEdit(String column) {
        var path = "'$"
                + dice.joined(
                        dice.between(1, 2),
                        "",
                        () -> dice.pick(
                                ".a", ".bb", ".\"odd key\"", ".\"é\"", "[0]", "[1]", "[7]", "[last]", "[last-1]"))
                + "'";
        var document = dice.oneIn(2) ? column : jsonEdit(column);
        return dice.oneIn(3)
                ? "JSON_REMOVE(" + document + ", " + path + ")"
                : dice.pick("JSON_SET(", "JSON_REPLACE(") + document + ", " + path + ", "
                        + (dice.oneIn(4) ? jsonContainer(1) : jsonScalar()) + ")";
    }
}
