package io.tarn.query.clickhouse;

import static java.util.stream.Collectors.joining;

import io.tarn.common.stream.TableName;
import java.util.Collection;
import java.util.HexFormat;

/** Turns names and values into ClickHouse SQL in which they stay names and values. */
public final class Quote {
    private Quote() {}

    public static String name(String name) {
        return quote(name, "`");
    }

    public static String name(TableName table) {
        return name(table.namespace()) + "." + name(table.table());
    }

    public static String names(Collection<String> names) {
        return names.stream().map(Quote::name).collect(joining(", "));
    }

    public static String text(String text) {
        return quote(text, "'");
    }

    public static String bytes(byte[] bytes) {
        return "'" + HexFormat.of().withPrefix("\\x").formatHex(bytes) + "'";
    }

    private static String quote(String text, String mark) {
        return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark;
    }
}
