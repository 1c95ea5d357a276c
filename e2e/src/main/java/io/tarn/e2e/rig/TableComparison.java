package io.tarn.e2e.rig;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.ApiClient;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares every value of a MySQL table with the lake's, duplicate rows included. */
final class TableComparison {
    private static final int ROWS_SHOWN = 5;
    private static final Pattern NO_SUCH_DATE = Pattern.compile("^(0000|....-00|....-..-00).*");

    private TableComparison() {}

    /** How each side prints a column, and how to bring the two texts to one form. */
    private record Column(String mysql, String lake, UnaryOperator<String> normal) {
        static Column of(String name, String type) {
            String mysql = "`" + name.replace("`", "``") + "`";
            String lake = mysql.replace("\\", "\\\\");
            String text = "toString(" + lake + ")";
            return switch (type) {
                case "float", "double" ->
                    new Column(mysql + " + 0e0", "toString(toFloat64(" + lake + "))", Column::number);
                case "decimal", "tinyint", "smallint", "mediumint", "int", "bigint" ->
                    new Column("CAST(" + mysql + " AS CHAR)", text, Column::number);
                case "bit", "year" ->
                    new Column("CAST(" + mysql + " AS UNSIGNED)", "toString(toUInt64(" + lake + "))", same -> same);
                case "date" -> new Column("CAST(" + mysql + " AS CHAR)", text, Column::date);
                case "datetime", "timestamp" ->
                    new Column("DATE_FORMAT(" + mysql + ", '%Y-%m-%d %H:%i:%s.%f')", text, Column::date);
                case "vector" ->
                    new Column(
                            "IFNULL(HEX(" + mysql + "), '')",
                            "hex(arrayStringConcat(arrayMap(f -> reinterpretAsFixedString(f), " + lake + ")))",
                            same -> same);
                default ->
                    type.matches(".*(char|text)|time|json|enum|set")
                            ? new Column("CAST(" + mysql + " AS CHAR)", text, same -> same)
                            : new Column("HEX(" + mysql + ")", "hex(" + lake + ")", same -> same);
            };
        }

        private static String number(String text) {
            return text.equals("NULL")
                    ? text
                    : new BigDecimal(text).stripTrailingZeros().toPlainString();
        }

        private static String date(String text) {
            return NO_SUCH_DATE.matcher(text).matches() ? "NULL" : text;
        }
    }

    static void assertEqual(SourceDatabase source, String table, ApiClient api, String lakeTable) {
        String quoted = "`" + table.replace("`", "``") + "`";
        List<Column> columns = source.query("SHOW COLUMNS FROM " + quoted).stream()
                .map(column -> Column.of(column.get(0), column.get(1).replaceFirst("(?s)[( ].*", "")))
                .toList();
        Map<List<String>, Integer> surplus = new HashMap<>();
        source.query(select(columns, Column::mysql, quoted))
                .forEach(row -> surplus.merge(normal(columns, row), -1, Integer::sum));
        api.sql(select(columns, Column::lake, lakeTable))
                .text()
                .forEach(row -> surplus.merge(normal(columns, row), 1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(surplus.entrySet().stream().limit(ROWS_SHOWN))
                .as("%d rows of %s differ; negative counts are missing from the lake", surplus.size(), lakeTable)
                .isEmpty();
    }

    private static String select(List<Column> columns, Function<Column, String> expression, String table) {
        return columns.stream().map(expression).collect(joining(", ", "SELECT ", " FROM " + table));
    }

    private static List<String> normal(List<Column> columns, List<String> row) {
        return IntStream.range(0, row.size())
                .mapToObj(i -> columns.get(i).normal().apply(row.get(i)))
                .toList();
    }
}
