package io.tarn.e2e.schema;

import static java.util.stream.Collectors.joining;

import io.tarn.e2e.rig.Mysql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Column types, in all the ways MySQL lets them be spelled. */
record RandomTypes(Dice dice) {
    static final List<String> INTEGERS = List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT");

    private static final List<String> LABELS = List.of(
            "'a'",
            "'it''s'",
            "'x y'",
            "'back\\\\slash'",
            "'2'",
            "'0'",
            "'été'",
            "'🦆'",
            "'why?'",
            "'(z)'",
            "'line\\nbreak'",
            "''");

    /** Every type, at the sizes where its encoding changes. */
    static List<String> all() {
        var types = new ArrayList<String>();
        INTEGERS.forEach(type -> types.addAll(List.of(type, type + " UNSIGNED", type + "(9) ZEROFILL")));
        Stream.of(
                        "1,0", "1,1", "9,0", "9,9", "10,1", "12,2", "18,0", "18,9", "18,18", "19,4", "27,10", "38,0",
                        "38,30", "39,0", "65,30")
                .forEach(size -> types.add("DECIMAL(" + size + ")"));
        types.addAll(List.of(
                "DECIMAL(8,3) ZEROFILL",
                "DECIMAL(45,3) ZEROFILL",
                "FLOAT",
                "FLOAT(12,4)",
                "FLOAT ZEROFILL",
                "DOUBLE",
                "DOUBLE(20,5)"));
        IntStream.of(1, 2, 7, 8, 9, 24, 33, 63, 64).forEach(bits -> types.add("BIT(" + bits + ")"));
        for (int digits = 0; digits <= 6; digits++) {
            types.addAll(List.of("DATETIME(" + digits + ")", "TIMESTAMP(" + digits + ") NULL", "TIME(" + digits + ")"));
        }
        types.addAll(List.of(
                "BOOLEAN", "YEAR", "DATE", "JSON", "CHAR(0)", "CHAR(5)", "CHAR(255)", "VARCHAR(63)", "VARCHAR(64)"));
        types.addAll(List.of(
                "TINYTEXT",
                "TEXT",
                "MEDIUMTEXT",
                "LONGTEXT",
                "BINARY(1)",
                "BINARY(16)",
                "BINARY(255)",
                "VARBINARY(255)"));
        types.addAll(List.of("VARBINARY(256)", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY", "POINT"));
        for (var characterSet : List.of("utf8mb4", "latin1")) {
            var labels = "(" + String.join(",", LABELS.reversed()) + ") CHARSET " + characterSet;
            types.addAll(List.of("ENUM" + labels, "SET" + labels));
        }
        types.add("ENUM('a', 'é', x'ff') CHARSET binary");
        IntStream.of(255, 256).forEach(count -> types.add("ENUM" + numberedLabels(count)));
        IntStream.of(8, 9, 17, 32, 33, 64).forEach(count -> types.add("SET" + numberedLabels(count)));
        types.addAll(ofThisServer());
        return types;
    }

    private static List<String> ofThisServer() {
        if (Mysql.isMariadb()) {
            return List.of(
                    "UUID",
                    "INET4",
                    "INET6",
                    "VARCHAR(255) COMPRESSED CHARSET latin1",
                    "TEXT COMPRESSED",
                    "BLOB COMPRESSED");
        }
        return Mysql.VERSION.startsWith("9") ? List.of("VECTOR(3)") : List.of();
    }

    private static String numberedLabels(int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> "'🦆" + index + "'")
                .collect(joining(",", "(", ") COLLATE utf8mb4_bin"));
    }

    /** One of the types whose definition a statement makes certain. */
    String plain() {
        return switch (dice.between(0, 13)) {
            case 0, 1 -> dice.pick(INTEGERS) + dice.maybe(3, " UNSIGNED");
            case 2 ->
                dice.pick(
                        "INTEGER(4)",
                        "INT1",
                        "INT8",
                        "MIDDLEINT",
                        "BOOL",
                        "INT ZEROFILL",
                        "YEAR",
                        "BIT",
                        "BIT(12)",
                        "BIT(64)");
            case 3 ->
                dice.pick("DECIMAL", "NUMERIC", "DEC", "FIXED")
                        + dice.pick("", "(7)", "(6,2)", "(18,2)", "(20,2)", "(40,2)", "(9,4)");
            case 4 ->
                dice.pick(
                        "FLOAT",
                        "DOUBLE",
                        "REAL",
                        "DOUBLE PRECISION",
                        "FLOAT(30)",
                        "FLOAT(10)",
                        "FLOAT(9,2)",
                        "FLOAT4",
                        "FLOAT8");
            case 5 -> dice.pick("DATETIME", "TIMESTAMP", "TIME") + dice.pick("", "(0)", "(3)", "(6)");
            case 6 -> dice.pick("DATE", "JSON", "GEOMETRY");
            case 7, 8 ->
                dice.pick("CHAR", "VARCHAR", "CHARACTER VARYING") + dice.pick("(3)", "(20)", "(100)") + characterSet();
            case 9 ->
                dice.pick("TINYTEXT", "TEXT", "TEXT(70)", "MEDIUMTEXT", "LONG", "LONG VARCHAR", "LONGTEXT")
                        + characterSet();
            case 10 ->
                dice.pick(
                        "NCHAR(4)",
                        "NATIONAL VARCHAR(9)",
                        "NVARCHAR(30)",
                        "NCHAR VARYING(5) BINARY",
                        "CHAR",
                        "CHAR(4) BYTE");
            case 11 ->
                dice.pick(
                        "BINARY",
                        "BINARY(6)",
                        "VARBINARY(6)",
                        "VARBINARY(300)",
                        "TINYBLOB",
                        "BLOB",
                        "BLOB(300)",
                        "LONG VARBINARY");
            default -> dice.pick("ENUM", "SET") + labels(6) + dice.maybe(3, " CHARSET latin1");
        };
    }

    String any() {
        return switch (dice.between(0, 19)) {
            case 0 -> dice.pick("ENUM", "SET") + labels(LABELS.size()) + characterSet();
            case 1 ->
                dice.pick(Stream.concat(Stream.of("POINT"), ofThisServer().stream())
                        .toList());
            default -> plain();
        };
    }

    private String labels(int among) {
        var labels = IntStream.range(0, among)
                .filter(index -> index == 0 || !dice.oneIn(3))
                .mapToObj(LABELS::get)
                .toList();
        return "(" + String.join(", ", dice.oneIn(5) ? labels.reversed() : labels) + ")";
    }

    private String characterSet() {
        return dice.oneIn(2)
                ? ""
                : dice.pick(
                        " CHARSET utf8mb4",
                        " CHARACTER SET utf8",
                        " CHARSET latin1",
                        " COLLATE utf8mb4_bin",
                        " CHARSET sjis",
                        " CHARSET utf16",
                        " BINARY",
                        " ASCII",
                        " UNICODE",
                        " CHARSET latin1 COLLATE latin1_german1_ci",
                        " CHARSET binary");
    }
}
