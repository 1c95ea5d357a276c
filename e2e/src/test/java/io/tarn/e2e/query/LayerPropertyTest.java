package io.tarn.e2e.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.ApiClient;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.LayerStatus.Method;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random changes, DDL, compaction, snapshot expiry and kills. {@code -Dseed=N} and {@code -Drounds=N} try other runs. */
class LayerPropertyTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUNDS = Integer.getInteger("rounds", 12);
    private static final List<String> STATUSES = List.of("'new'", "'paid'", "'it''s \\\\ é'", "NULL");

    /** Each is keyed by its first columns, as many as its name ends with. */
    private static final Map<String, String> SILVER = new TreeMap<>(Map.of(
            "filtered1", "SELECT id, user_id, status, day, amount FROM @orders WHERE amount > 5 OR amount IS NULL",
            "joined1",
                    "SELECT o.id AS id, u.name AS name, o.amount AS amount FROM @orders o JOIN @users u ON o.user_id = u.id",
            "wide1", """
                    SELECT o.id AS id, u.name AS name, c.name AS country FROM @orders AS o LEFT JOIN @users AS u ON u.id = o.user_id AND u.name != 'n3'
                    LEFT OUTER JOIN @countries AS c ON u.country = c.id WHERE o.id % 7 != 0""",
            "unmatched1",
                    "SELECT orders.id AS id FROM @orders LEFT JOIN @users ON orders.user_id = users.id WHERE users.id IS NULL",
            "pairs2",
                    "SELECT a.id AS one, b.id AS other FROM @users a, @users b WHERE a.country = b.country AND a.id < b.id",
            "shards2",
                    "SELECT 'u' AS shard, id, name, country AS n FROM @users UNION ALL SELECT 'c', id, name, toInt64(id) * 3000000000 FROM @countries",
            "spread2", "SELECT id, n, [name] AS names FROM @users ARRAY JOIN range(toUInt8(ifNull(country, 0))) AS n",
            "pruned1", "SELECT id, day FROM @orders WHERE day < '2025-01-01'",
            "starred1", "SELECT * FROM @users"));

    private final Random random = new Random(SEED);
    private final Map<String, Integer> incremental = new TreeMap<>();
    private int columns;

    /** Days before 1970 turn partition pruning off, so they come late. */
    private boolean hasOldDays;

    @Test
    void everyLayerEqualsItsSqlAndEveryRollupEqualsMysql() {
        var shop = Rig.mysql().newDatabase("""
                CREATE TABLE countries (id INT PRIMARY KEY, name VARCHAR(9));
                CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(9), country INT);
                CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, status VARCHAR(20), day DATE, amount DECIMAL(8,2))""");
        shop.execute(changes(150));
        try (var tarn = Rig.newTarn()
                        .withJavaOptions("-Dtarn.layer.largeCompactionRows=10", "-Dtarn.layer.settledRows=1")
                        .start();
                var layers = new Layers(tarn.replicate(
                        shop, Map.of("tables", Map.of("orders", Map.of("partition", "/{day, year}")))))) {
            define(layers);
            for (int round = 0; round < ROUNDS; round++) {
                hasOldDays = round >= ROUNDS * 2 / 3;
                layers.change(changes(1 + random.nextInt(25)));
                switch (round % 6) {
                    case 1 -> expireOldSnapshots(tarn, layers);
                    case 2 -> layers.change(ddl(), changes(5));
                    case 4 -> {
                        LockSupport.parkNanos(
                                random.nextLong(Duration.ofMillis(400).toNanos()));
                        tarn.kill();
                        shop.execute(changes(10));
                        tarn.start();
                        layers.change();
                    }
                    case 3, 5 -> {
                        List.of("@orders", "@users", "#by_year", "#filtered1").forEach(layers::compact);
                        layers.change(changes(3));
                    }
                    default -> {}
                }
                SILVER.keySet().forEach(name -> count(name, layers.assertEqualsItsSql(name)));
                layers.assertEqualsItsSql("free");
                assertThat(layers.sql("SELECT id FROM #pruned1"))
                        .containsExactlyInAnyOrderElementsOf(
                                shop.query("SELECT id FROM orders WHERE day < '2025-01-01'"));
                assertRollupsEqualMysql(layers, shop, "over_silver", "amount > 5 OR amount IS NULL");
                assertRollupsEqualMysql(layers, shop, "over_partitions", "TRUE");
                // This one falls behind, so it has to cross compactions and expired snapshots.
                if (round % 2 == 1) {
                    assertRollupsEqualMysql(layers, shop, "over_raw", "id % 3 != 0");
                }
            }
        }
        assertThat(incremental)
                .as("layers that were refreshed without a rebuild")
                .containsKeys(SILVER.keySet().toArray(String[]::new))
                .containsKeys("over_silver", "over_partitions");
    }

    private static void define(Layers layers) {
        layers.change();
        SILVER.forEach((name, sql) -> layers.silver(
                name,
                layers.api().sql(layers.named(sql)).columns().stream()
                        .limit(name.endsWith("2") ? 2 : 1)
                        .map(ApiClient.Column::name)
                        .toList(),
                sql));
        var measures = new TreeMap<>(Map.of(
                "a_rows", "count(*)",
                "b_users", "uniqExact(user_id)",
                "c_sum", "sum(amount)",
                "d_mean", "avg(amount)",
                "e_range", "max(amount) - min(amount)",
                "f_large", "countIf(amount > 50)"));
        var cube = Map.of(
                "kind", "gold", "dimensions", List.of("status", "toStartOfYear(day) AS year"), "measures", measures);
        layers.put("over_silver", merged(cube, Map.of("from", "#filtered1", "partition_by", "year")));
        layers.put(
                "by_year",
                Map.of(
                        "kind",
                        "silver",
                        "key",
                        List.of("id"),
                        "partition",
                        "/{year, identity}/{status, identity}",
                        "sql",
                        "SELECT id, user_id, status, toStartOfYear(day) AS year, amount FROM @orders"));
        layers.put(
                "over_partitions", merged(cube, Map.of("from", "#by_year", "dimensions", List.of("status", "year"))));
        layers.put("over_raw", merged(cube, Map.of("from", "@orders", "where", "id % 3 != 0", "refresh", "manual")));
        layers.put(
                "free", Map.of("kind", "gold", "sql", "SELECT name, sum(amount) AS total FROM #joined1 GROUP BY name"));
    }

    private void assertRollupsEqualMysql(Layers layers, SourceDatabase shop, String name, String where) {
        count(name, layers.refresh(name));
        for (List<String> by :
                List.of(List.<String>of(), List.of("status"), List.of("year"), List.of("year", "status"))) {
            var groups = by.stream()
                    .map(dimension -> dimension.equals("year") ? "MAKEDATE(YEAR(day), 1)" : dimension)
                    .toList();
            var expected = shop.query(
                    "SELECT %s COUNT(*), COUNT(DISTINCT user_id), SUM(amount), AVG(amount + 0e0), MAX(amount) - MIN(amount), COUNT(IF(amount > 50, 1, NULL)) FROM orders WHERE %s %s"
                            .formatted(
                                    groups.stream().map(group -> group + ",").collect(joining()),
                                    where,
                                    by.isEmpty() ? "" : "GROUP BY " + String.join(",", groups)));
            assertThat(rounded(layers.api().rollup(layers.id(name), by).text()))
                    .as("%s by %s, seed %d", name, by, SEED)
                    .containsExactlyInAnyOrderElementsOf(rounded(expected));
        }
    }

    /** As another engine would, through the catalog, and whatever Tarn holds. */
    private void expireOldSnapshots(TarnProcess tarn, Layers layers) {
        var table = layers.named("@orders");
        var old = layers
                .sql(
                        "SELECT snapshot_id FROM tarn.snapshots WHERE NOT is_current AND namespace || '.' || table = '@orders'")
                .stream()
                .filter(_ -> random.nextBoolean())
                .map(List::getFirst)
                .collect(joining(","));
        var reply = new RawHttp(tarn.catalogUrl(), tarn.token())
                .send(
                        "POST",
                        "/v1/namespaces/" + table.replace(".", "/tables/"),
                        "{'requirements': [], 'updates': [{'action': 'remove-snapshots', 'snapshot-ids': [%s]}]}"
                                .formatted(old));
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
    }

    private String ddl() {
        return switch (random.nextInt(4)) {
            case 0 -> "ALTER TABLE orders ADD extra%d INT FIRST".formatted(columns++);
            case 1 -> "ALTER TABLE users ADD extra%d INT DEFAULT 7, MODIFY country BIGINT".formatted(columns++);
            case 2 -> "ALTER TABLE orders DROP amount, ADD amount DECIMAL(9,2)";
            default -> "TRUNCATE countries";
        };
    }

    private String changes(int count) {
        return Stream.generate(this::change).limit(count).collect(joining("; ", "BEGIN; ", "; COMMIT"));
    }

    private String change() {
        int user = random.nextInt(12);
        int order = random.nextInt(80);
        return switch (random.nextInt(12)) {
            case 0 -> "REPLACE countries VALUES (%d, 'c%d')".formatted(random.nextInt(4), random.nextInt(9));
            case 1 -> "DELETE FROM countries WHERE id = " + random.nextInt(6);
            case 2, 3 ->
                "REPLACE users (id, name, country) VALUES (%d, 'n%d', NULLIF(%d, 4))"
                        .formatted(user, random.nextInt(6), random.nextInt(5));
            case 4 -> "DELETE FROM users WHERE id = " + user;
            case 5 -> "DELETE FROM orders WHERE id = " + order;
            case 6 -> "UPDATE IGNORE orders SET id = %d WHERE id = %d".formatted(random.nextInt(80), order);
            case 7 ->
                "UPDATE orders SET amount = %d, status = %s WHERE user_id = %d"
                        .formatted(random.nextInt(100), status(), user);
            default ->
                "REPLACE orders (id, user_id, status, day, amount) VALUES (%d, NULLIF(%d, 0), %s, %s, NULLIF(%d, 0) / 4)"
                        .formatted(
                                order,
                                user,
                                status(),
                                List.of(
                                                hasOldDays ? "'1960-05-05'" : "'1999-05-05'",
                                                "'2024-01-01'",
                                                "'2025-12-31'",
                                                "NULL")
                                        .get(random.nextInt(4)),
                                random.nextInt(400));
        };
    }

    private String status() {
        return STATUSES.get(random.nextInt(STATUSES.size()));
    }

    private void count(String name, LayerStatus status) {
        if (status.lastRefresh() != null
                && status.lastRefresh().method() == Method.INCREMENTAL
                && status.lastRefresh().rows() > 0) {
            incremental.merge(name, 1, Integer::sum);
        }
    }

    private static Map<String, ?> merged(Map<String, ?> first, Map<String, ?> second) {
        var both = new HashMap<String, Object>(first);
        both.putAll(second);
        return both;
    }

    /** The two sides print numbers differently, and averages are floating-point. */
    private static List<List<String>> rounded(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(value -> value.matches("[\\d.]+")
                                ? new BigDecimal(value)
                                        .setScale(9, RoundingMode.HALF_UP)
                                        .toPlainString()
                                : value)
                        .toList())
                .toList();
    }
}
