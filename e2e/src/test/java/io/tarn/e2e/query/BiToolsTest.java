package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Rig;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What Grafana's driver, clickhouse-go, and Superset's, clickhouse-connect, send. */
class BiToolsTest {
    private static final String GRAFANA = "max_execution_time=64&client_protocol_version=54460&database=default";
    private static final String SUPERSET =
            "session_id=one&wait_end_of_query=1&send_progress_in_http_headers=1&http_headers_progress_interval_ms=120000"
                    + "&date_time_input_format=best_effort&enable_http_compression=1";

    @Test
    void theirDriversConnectBrowseAndQueryAsTheReadOnlyUser() {
        var job = Rig.tarn().replicate(Rig.mysql().newDatabase("""
                CREATE TABLE orders (id INT PRIMARY KEY, at DATETIME, amount DECIMAL(8,2));
                INSERT INTO orders VALUES (1, '2024-01-05', 1), (2, '2024-01-06', 2), (3, '2024-02-01', 4)"""));
        try (var layers = new Layers(job)) {
            layers.change();
            layers.change("DELETE FROM orders WHERE id = 1");
            layers.put("total", Map.of("kind", "gold", "sql", "SELECT sum(amount) AS amount FROM @orders"));
            layers.refresh("total");
            var http = new Http(Rig.tarn());
            var lake = layers.named("@").replace(".", "");
            var gold = layers.named("#").replace(".", "");
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            http.asBiTool("EXISTS TABLE " + lake + ".orders").equals("1"));

            var answers = new LinkedHashMap<String, String>();
            answers.put("SELECT displayName(), version(), revision(), timezone()", "\tUTC");
            answers.put("SELECT name, value, readonly FROM system.settings WHERE name = 'max_execution_time'", "\t0");
            answers.put("SHOW DATABASES", gold);
            answers.put("SELECT name FROM system.databases", lake);
            answers.put("SHOW TABLES FROM \"%s\"".formatted(lake), "orders");
            answers.put("DESC TABLE \"%s\".\"orders\"".formatted(lake), "amount\tNullable(Decimal(8, 2))");
            answers.put(
                    "SELECT name, type, table FROM system.columns WHERE database IN ('%s')".formatted(lake),
                    "id\tNullable(Int32)\torders");
            answers.put("SELECT name, type, table FROM system.columns", "amount\tNullable(Decimal(38, 2))\ttotal");
            answers.put(
                    "SELECT engine, engine_full, comment FROM system.tables WHERE database = '%s' AND name = 'total'"
                            .formatted(gold),
                    "MergeTree");
            answers.put(
                    "SELECT engine, engine_full, as_select FROM system.tables WHERE database = '%s'".formatted(lake),
                    "View");
            answers.put(
                    "SELECT name FROM system.functions UNION ALL SELECT name FROM system.table_functions LIMIT 10000",
                    "toStartOfMonth");
            answers.put(
                    "SELECT toStartOfInterval(toDateTime(at), INTERVAL 86400 second) AS time, count() FROM %s.orders"
                                    .formatted(lake)
                            + " WHERE at >= toDateTime(1704067200) AND at <= toDateTime(1706000000) GROUP BY time",
                    "2024-01-06 00:00:00\t1");
            answers.put(
                    "SELECT toStartOfMonth(toDateTime(`at`)) AS `month`, sum(`amount`) FROM `%s`.`orders` GROUP BY `month` ORDER BY 2 LIMIT 10000"
                            .formatted(lake),
                    "2024-01-01\t2\n2024-02-01\t4");
            for (String quoting : List.of("processes", "errors")) {
                assertThat(http.asBiTool("SELECT * FROM system." + quoting)).contains("ACCESS_DENIED");
            }
            for (String settings : List.of(GRAFANA, SUPERSET)) {
                answers.forEach((sql, answer) -> assertThat(http.asBiTool(sql, settings))
                        .as(sql)
                        .doesNotContain("DB::Exception")
                        .contains(answer));
                assertThat(http.asBiTool("SELECT amount FROM %s.total FORMAT Native".formatted(gold), settings))
                        .contains("Nullable(Decimal(38, 2))");
            }
        }
    }
}
