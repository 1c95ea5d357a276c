package io.tarn.bench;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.LevelComparison;
import io.tarn.cli.client.TextTable;
import io.tarn.common.definition.Secret;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import io.tarn.query.clickhouse.ClickHouse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Times the demo's two layers on {@code bench.orders}, through the API, and checks them against the raw table. */
final class LayerRun implements AutoCloseable {
    private static final int QUERIES = 500;
    private static final int WARM_UP_ROUNDS = 2;
    private static final String SILVER = """
            SELECT id AS order_id, user_id, product_id, status, toStartOfMonth(order_date) AS order_month, order_date, total_amount
            FROM %s""";

    /** Of the newest thousandth of the rows, nine tenths are updated and a tenth deleted. As many new rows come. */
    private static final String CHANGES = """
            SELECT MAX(id), ROUND(COUNT(*) / 1000) INTO @top, @newest FROM orders;
            BEGIN;
            UPDATE orders SET status = 1 + (status + 0) % 5, quantity = 1 + quantity % 9 WHERE id > @top - @newest AND id % 10 != 0;
            DELETE FROM orders WHERE id > @top - @newest AND id % 10 = 0;
            CALL add_orders(@top + 1, CEIL(@newest / 10));
            COMMIT""";

    private final TarnProcess tarn =
            new TarnProcess(Rig.newFolder("bench")).throughScript().start();
    private final ApiClient api = tarn.api();
    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();
    private final Job job;

    LayerRun(SourceDatabase source) {
        job = tarn.replicate(source, Map.of("include", List.of("orders")));
        job.sync();
        api.put(
                "layers",
                "silver",
                Map.of(
                        "kind", "silver",
                        "table", "silver.orders",
                        "refresh", "manual",
                        "key", List.of("order_id"),
                        "partition", "/{order_month, identity}/{status, identity}",
                        "sql", SILVER.formatted(job.lakeTable("orders"))));
        api.refresh("silver", false);
        api.put(
                "layers",
                "gold",
                Map.of(
                        "kind", "gold",
                        "table", "gold.orders",
                        "refresh", "manual",
                        "from", "silver.orders",
                        "partition_by", "order_month",
                        "dimensions", List.of("order_month", "status"),
                        "measures",
                                new TreeMap<>(Map.of(
                                        "user_count", "uniqExact(user_id)",
                                        "order_count", "count()",
                                        "gross_revenue", "sum(total_amount)",
                                        "avg_order_value", "avg(total_amount)"))));
        api.refresh("gold", false);
    }

    String measure(int runs) throws IOException {
        for (int run = -WARM_UP_ROUNDS; run < runs; run++) {
            if (run == 0) {
                seconds.clear();
            }
            job.source().execute(CHANGES);
            job.sync();
            refresh("silver", LayerStatus.Method.INCREMENTAL);
            refresh("gold", LayerStatus.Method.INCREMENTAL);
        }
        LevelComparison comparison = new LevelComparison(api, "gold");
        assertThat(comparison.agree()).as(comparison.report()).isTrue();
        for (int run = 0; run < runs; run++) {
            refresh("silver", LayerStatus.Method.REBUILD);
            refresh("gold", LayerStatus.Method.REBUILD);
            insertWithClickHouse(run);
        }
        for (int query = 0; query < QUERIES; query++) {
            time("gold query", () -> api.sql("SELECT status, sum(gross_revenue) FROM gold.orders GROUP BY status"));
        }
        return TextTable.of(
                List.of("LAYERS", "SECONDS", "FASTER THAN"),
                List.of(
                        row("silver rebuild", "ClickHouse's INSERT"),
                        row("ClickHouse's INSERT", ""),
                        row("silver incremental", "silver rebuild"),
                        row("gold rebuild", ""),
                        row("gold incremental", "gold rebuild"),
                        row("gold query", "")));
    }

    private void refresh(String layer, LayerStatus.Method method) {
        time(
                layer + " " + method.name().toLowerCase(Locale.ROOT),
                () -> api.refresh(layer, method == LayerStatus.Method.REBUILD));
        assertThat(requireNonNull(api.layer(layer).status().lastRefresh()).method())
                .isEqualTo(method);
    }

    /** The same query into an Iceberg table with the same partitions, written by ClickHouse alone, which cannot make a decimal column. */
    private void insertWithClickHouse(int run) throws IOException {
        Path folder = tarn.clickHouseFolder();
        ClickHouse clickHouse = new ClickHouse(new ClickHouseSettings(
                URI.create("http://127.0.0.1:" + Files.readString(folder.resolve("port"))),
                "tarn",
                new Secret(Files.readString(folder.resolve("password"))),
                true));
        Map<String, String> writing =
                Map.of("allow_insert_into_iceberg", "1", "iceberg_insert_max_partitions", "100000");
        clickHouse.execute("""
                CREATE TABLE default.own%d (order_id Int64, user_id Int32, product_id Int32, status String, order_month Date32,
                  order_date DateTime64(6), total_amount Float64)
                ENGINE = IcebergLocal('%s/') PARTITION BY (order_month, status)""".formatted(run, folder.resolve("data/data/own" + run)), writing);
        time(
                "ClickHouse's INSERT",
                () -> clickHouse.execute(
                        "INSERT INTO default.own" + run + " " + SILVER.formatted(job.lakeTable("orders")), writing));
    }

    private void time(String step, Runnable work) {
        long start = System.nanoTime();
        work.run();
        seconds.computeIfAbsent(step, _ -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
    }

    private List<String> row(String step, String other) {
        return List.of(
                step,
                String.format(Locale.ROOT, "%.4f", median(step)),
                other.isEmpty() ? "" : String.format(Locale.ROOT, "%s, %.2fx", other, median(other) / median(step)));
    }

    private double median(String step) {
        return Report.median(requireNonNull(seconds.get(step)), Double::doubleValue);
    }

    @Override
    public void close() {
        tarn.close();
    }
}
