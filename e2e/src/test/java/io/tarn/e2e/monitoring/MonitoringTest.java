package io.tarn.e2e.monitoring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.server.Ports;
import io.tarn.common.json.Json;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The demo, watched by a real Prometheus. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MonitoringTest {
    private static final String JOB = "iceberg_job";

    private final int port = Ports.free();
    private final RawHttp probes = new RawHttp("http://" + Ports.LOOPBACK + ":" + port, null);
    private final TarnProcess tarn = new TarnProcess(Rig.newFolder("watched"))
            .with(Map.of("TARN_METRICS_PORT", Integer.toString(port), "TARN_LOG_FORMAT", "json"))
            .start("Try, in another terminal", "demo");
    private final Prometheus prometheus = new Prometheus(port);

    MonitoringTest() throws IOException {}

    @AfterAll
    void stop() {
        prometheus.close();
        tarn.close();
    }

    @Test
    void everyPanelHasData() throws IOException {
        tarn.api()
                .put(
                        "loads",
                        "hot",
                        Map.of(
                                "from", Map.of("connection", "lake", "table", JOB + "_demo_db.products"),
                                "into", Map.of("connection", "clickhouse", "table", "hot.products", "create", true),
                                "interval", "once"));
        List<JsonNode> targets;
        try (var files = Files.list(Rig.PROJECT.resolve("grafana/dashboards"))) {
            targets = files.flatMap(file -> Json.read(read(file), JsonNode.class).findValues("targets").stream())
                    .flatMap(JsonNode::valueStream)
                    .toList();
        }

        assertThat(targets).hasSizeGreaterThan(50);
        for (var target : targets) {
            if (target.has("rawSql")) {
                assertThat(asGrafana(target.path("rawSql").asText()))
                        .as(target.toString())
                        .containsPattern("[1-9]");
            } else {
                var query = target.path("expr").asText().replace("$__rate_interval", "5m");
                patiently().untilAsserted(() -> {
                    if (prometheus.query(query).stream().noneMatch(Double::isFinite)) {
                        work();
                    }
                    assertThat(prometheus.query(query)).as(query).anyMatch(Double::isFinite);
                });
            }
        }
        var rules = read(Rig.PROJECT.resolve("grafana/prometheus/rules.yml"));
        Pattern.compile("tarn_\\w+")
                .matcher(rules)
                .results()
                .forEach(metric -> assertThat(prometheus.query(metric.group()))
                        .as(metric.group())
                        .isNotEmpty());
        assertThat(prometheus.get("/rules").findValuesAsText("health")).containsOnly("ok");
    }

    @Test
    void metricsTellWhatIsSo() {
        var rows = Stream.of("users", "products", "orders", "user_sessions")
                .map(table -> "(SELECT count() FROM %s_demo_db.%s)".formatted(JOB, table))
                .collect(joining(" + ", "SELECT ", ""));
        double inLake = tarn.api().sql(rows).rows().getFirst().getFirst().asDouble();

        patiently().untilAsserted(() -> {
            assertThat(prometheus.query(
                            "tarn_lake_stored_rows{writer='job/%s'} - tarn_lake_deleted_rows".formatted(JOB)))
                    .containsExactly(inLake);
            assertThat(prometheus.query("tarn_dependency_up")).containsExactly(1.0, 1.0, 1.0, 1.0);
            assertThat(prometheus.query("tarn_job_snapshot_progress_ratio")).containsExactly(1.0);
            assertThat(prometheus.query("round(tarn_job_binlog_retention_left_seconds / 86400)"))
                    .containsExactly(30.0);
        });
        assertThat(probes.send("GET", "/metrics").text()).doesNotContain("user_sessions", tarn.token());
    }

    @Test
    void anIdleSourceDoesNotLag() {
        patiently()
                .until(() -> prometheus
                                .query(
                                        "max_over_time(tarn_job_lag_seconds[10s]) < 3 and on () increase(tarn_job_changes_total[10s]) == 0 and on () count_over_time(up[10s]) > 3")
                                .size()
                        == 1);
    }

    @Test
    void theApiGivesAJobsHistoryAndLog() {
        patiently().untilAsserted(() -> {
            work();
            assertThat(tarn.api().call("GET", "/jobs/" + JOB + "/history?period=10m", null))
                    .anyMatch(point -> point.path("changes_per_second").asDouble() > 0 && point.has("lag_seconds"));
        });
        assertThat(tarn.api().call("GET", "/jobs/" + JOB + "/logs", null))
                .anyMatch(line -> line.path("table").asText().equals("orders")
                        && line.path("message").asText().contains("Loaded"));
        assertThat(tarn.log().lines().filter(line -> line.startsWith("{")).map(line -> Json.read(line, JsonNode.class)))
                .anyMatch(line -> line.path("job").asText().equals(JOB)
                        && line.path("table").asText().equals("orders"));
    }

    @Test
    void withoutPostgresqlItLivesButIsNotReady() throws IOException {
        var server = read(tarn.home().resolve("demo/lake/postgres/data/postmaster.pid"))
                .lines()
                .findFirst()
                .orElseThrow();
        var postgres = ProcessHandle.of(Long.parseLong(server)).orElseThrow();
        var processes = Stream.concat(Stream.of(postgres), postgres.children())
                .map(process -> Long.toString(process.pid()))
                .collect(joining(" "));
        patiently().until(() -> probes.send("GET", "/health/ready").status() == 200);

        Commands.run(new ProcessBuilder("bash", "-c", "kill -STOP " + processes));
        try {
            assertThat(probes.send("GET", "/health/ready").text()).contains("down", "PostgreSQL");
            assertThat(probes.send("GET", "/health/live").status()).isEqualTo(200);
            patiently()
                    .untilAsserted(() -> assertThat(
                                    probes.send("GET", "/metrics").text())
                            .contains("tarn_dependency_up{dependency=\"postgresql\"} 0", "jvm_memory_used_bytes"));
        } finally {
            Commands.run(new ProcessBuilder("bash", "-c", "kill -CONT " + processes));
        }
        patiently().until(() -> probes.send("GET", "/health/ready").status() == 200);
    }

    /** Changes a row, and reads the lake, so that rates have something to show. */
    private void work() throws SQLException {
        var mysql = tarn.home().resolve("demo/mysql");
        try (var connection = DriverManager.getConnection(
                        "jdbc:mysql://%s:%s/demo_db".formatted(Ports.LOOPBACK, read(mysql.resolve("port"))),
                        "root",
                        read(mysql.resolve("password")));
                var statement = connection.createStatement()) {
            statement.execute("UPDATE orders SET quantity = quantity + 1 ORDER BY id LIMIT 1");
        }
        tarn.api().sync(JOB);
        tarn.api().sql("SELECT count() FROM %s_demo_db.orders".formatted(JOB));
    }

    private String asGrafana(String sql) {
        var engine = tarn.home().resolve("demo/lake/clickhouse");
        var request = HttpRequest.newBuilder(
                        URI.create("http://%s:%s".formatted(Ports.LOOPBACK, read(engine.resolve("port")))))
                .header("X-ClickHouse-User", "bi")
                .header("X-ClickHouse-Key", read(engine.resolve("bi-password")))
                .POST(HttpRequest.BodyPublishers.ofString(sql));
        try (var client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            var reply = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                    .join();
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
            return reply.body();
        }
    }

    private static ConditionFactory patiently() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
