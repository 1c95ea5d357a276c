package io.tarn.cli.demo;

import static java.util.stream.Collectors.toMap;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.TextTable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A question for both MySQL and the lake. Each query gives rows of a label and a number. */
record Comparison(String title, String mysqlQuery, String lakeQuery) {
    /** @param query names tables as {@code demo_db.table} */
    static Comparison of(String title, String query) {
        return new Comparison(title, query, query.replace("demo_db.", Demo.JOB + "_demo_db."));
    }

    Answers ask(Shop shop, ApiClient api) {
        return new Answers(
                title,
                byLabel(shop.query(mysqlQuery)),
                byLabel(api.sql(lakeQuery).text()));
    }

    private static Map<String, BigDecimal> byLabel(List<List<String>> rows) {
        return rows.stream().collect(toMap(List::getFirst, row -> new BigDecimal(row.get(1))));
    }

    record Answers(String title, Map<String, BigDecimal> mysql, Map<String, BigDecimal> lake) {
        boolean agree() {
            return labels().allMatch(this::agreeOn);
        }

        String sideBySide() {
            return TextTable.of(
                    List.of(title, "MySQL", "Lake", ""),
                    labels().map(label -> List.of(
                                    label,
                                    text(mysql.get(label)),
                                    text(lake.get(label)),
                                    agreeOn(label) ? "same" : "DIFFERENT"))
                            .toList());
        }

        private Stream<String> labels() {
            return Stream.concat(mysql.keySet().stream(), lake.keySet().stream())
                    .distinct()
                    .sorted();
        }

        private boolean agreeOn(String label) {
            BigDecimal wanted = mysql.get(label);
            BigDecimal found = lake.get(label);
            return wanted != null && found != null && wanted.compareTo(found) == 0;
        }

        private static String text(@Nullable BigDecimal number) {
            return number == null ? "-" : number.toPlainString();
        }
    }
}
