package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.job.JobStatus;
import io.tarn.common.problem.TarnException;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills Tarn while MySQL is being written and the lake compacted. {@code -Dseed=N} gives other transactions and other moments. */
class CrashTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int KEYS = 2000;
    private static final String NUMBERS = """
            (WITH RECURSIVE d (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM d WHERE n < 49)
             SELECT a.n * 50 + b.n AS n FROM d a, d b WHERE a.n < 40) AS numbers""";

    @ParameterizedTest(name = "GTIDs {0}")
    @ValueSource(strings = {"ON", "OFF"})
    void lakeEqualsMysqlAfterKillsDuringSnapshotAndStreaming(String gtids) {
        SourceDatabase shop = slowToCommit(gtids).newDatabase("""
                CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(30), visits INT NOT NULL DEFAULT 0);
                CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, placed TIMESTAMP NOT NULL,
                  status ENUM('new', 'paid', 'sent') NOT NULL, total DECIMAL(10,2),
                  FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE);
                CREATE TABLE items (ord INT, sku VARCHAR(10), quantity INT, PRIMARY KEY (ord, sku),
                  FOREIGN KEY (ord) REFERENCES orders (id) ON DELETE CASCADE);
                CREATE TABLE clicks (page INT, note VARCHAR(10));
                INSERT INTO customers SELECT n, CONCAT('customer ', n), 0 FROM %1$s;
                INSERT INTO orders SELECT n, n DIV 2, FROM_UNIXTIME(1750000000 + n * 4000), 1 + n MOD 3, n / 7 FROM %1$s;
                INSERT INTO items SELECT n DIV 2, CONCAT('sku', n MOD 2), 1 FROM %1$s;
                INSERT INTO clicks SELECT n MOD 500, 'twin' FROM %1$s
                """.formatted(NUMBERS));
        Random moments = new Random(SEED);
        try (TarnProcess tarn = withSmallChunks()) {
            Job job;
            try (Traffic traffic = new Traffic(shop, SEED, CrashTest::shopping)) {
                var options = new HashMap<String, Object>(Map.of(
                        "commit_interval",
                        "1s",
                        "snapshot_rows_per_second",
                        500,
                        "tables",
                        Map.of("orders", Map.of("partition", "/{placed, month}/{status, identity}"))));
                job = tarn.replicate(shop, options);
                for (int kill = 0; kill < 2; kill++) {
                    int rows = 200 + moments.nextInt(1500);
                    await().until(() -> snapshotRows(job.status()) >= rows);
                    assertThat(job.status().tables().values())
                            .as("the kill comes during the snapshot")
                            .anyMatch(table -> table.state() == JobStatus.TableState.LOADING);
                    tarn.kill();
                    tarn.start();
                }
                options.remove("snapshot_rows_per_second");
                job.define(options);
                job.sync();
                for (int kill = 0; kill < 3; kill++) {
                    await().until(() -> job.status().state() == JobStatus.State.STREAMING);
                    traffic.awaitCommits(1 + moments.nextInt(200));
                    job.maintain("items", "compact");
                    var underWay = Stream.of("customers", "orders", "clicks")
                            .map(table -> {
                                var action = moments.nextBoolean() ? "compact" : "purge";
                                return CompletableFuture.runAsync(
                                        () -> job.maintain(table, action), Thread::startVirtualThread);
                            })
                            .toArray(CompletableFuture[]::new);
                    traffic.awaitCommits(1 + moments.nextInt(50));
                    tarn.kill();
                    CompletableFuture.allOf(underWay).exceptionally(_ -> null).join();
                    tarn.start();
                }
            }

            assertThat(job.assertLakeEqualsMysql().tables().values())
                    .as("no reload covered for lost changes")
                    .allMatch(table -> table.reloads() == 0);
            assertThat(job.describe("items").health().lastCompactionAt()).isNotNull();
        }
    }

    @ParameterizedTest(name = "GTIDs {0}")
    @ValueSource(strings = {"ON", "OFF"})
    void noQuerySeesMoneyThatIsOnItsWayBetweenTwoTables(String gtids) {
        SourceDatabase bank = slowToCommit(gtids).newDatabase("""
                CREATE TABLE checking (id INT PRIMARY KEY, balance BIGINT NOT NULL);
                CREATE TABLE savings LIKE checking;
                INSERT INTO checking SELECT n, 1000 FROM %1$s;
                INSERT INTO savings SELECT n, 1000 FROM %1$s
                """.formatted(NUMBERS));
        try (TarnProcess tarn = withSmallChunks()) {
            Job job;
            try (Traffic _ = new Traffic(bank, SEED, CrashTest::transfer)) {
                job = tarn.replicate(bank, Map.of("commit_interval", "1s", "snapshot_rows_per_second", 2000));
                watchTotal(job, 4);
                tarn.kill();
                tarn.start();
                watchTotal(job, 3);
                tarn.api().reload(job.name(), "savings");
                watchTotal(job, 4);
            }
            job.assertLakeEqualsMysql();
        }
    }

    /** Checks the total, without a break, until the lake has been seen in this many different states. */
    private static void watchTotal(Job job, int states) {
        String sql = "SELECT (SELECT sum(balance) FROM %s), (SELECT sum(balance) FROM %s)"
                .formatted(job.lakeTable("checking"), job.lakeTable("savings"));
        Set<List<String>> seen = new HashSet<>();
        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            try {
                List<String> sums = job.tarn().api().sql(sql).text().getFirst();
                assertThat(sums.stream().map(BigDecimal::new).reduce(BigDecimal::add))
                        .as("the total of %s", sums)
                        .hasValue(BigDecimal.valueOf(2 * KEYS * 1000));
                seen.add(sums);
            } catch (TarnException refused) {
                assertThat(seen)
                        .as("only a query before the first load fails, yet: %s", refused)
                        .isEmpty();
            }
            return seen.size() >= states;
        });
    }

    private static List<String> transfer(Random random) {
        int amount = random.nextInt(-500, 500);
        return List.of(
                "UPDATE checking SET balance = balance - %d WHERE id = %d".formatted(amount, random.nextInt(KEYS)),
                "UPDATE savings SET balance = balance + %d WHERE id = %d".formatted(amount, random.nextInt(KEYS)));
    }

    private static List<String> shopping(Random random) {
        return Stream.generate(() -> statement(random))
                .limit(1 + random.nextInt(4))
                .toList();
    }

    private static String statement(Random random) {
        int key = random.nextInt(KEYS + KEYS / 10);
        int other = random.nextInt(KEYS + KEYS / 10);
        return switch (random.nextInt(14)) {
            case 0, 1 ->
                "INSERT INTO customers VALUES (%d, 'new', 0) ON DUPLICATE KEY UPDATE visits = visits + 1"
                        .formatted(key);
            case 2 -> "DELETE FROM customers WHERE id = " + key;
            case 3 -> "UPDATE IGNORE customers SET id = %d WHERE id = %d".formatted(other, key);
            case 4, 5 ->
                "INSERT IGNORE INTO orders VALUES (%d, %d, FROM_UNIXTIME(1750000000), 'new', 9.99)"
                        .formatted(key, other);
            case 6 ->
                "UPDATE orders SET status = %d, total = total + 1 WHERE id BETWEEN %d AND %2$d + 5"
                        .formatted(1 + other % 3, key);
            case 7 ->
                "UPDATE orders SET placed = FROM_UNIXTIME(1750000000 + %d * 4000) WHERE id = %d".formatted(other, key);
            case 8 -> "DELETE FROM orders WHERE id = " + key;
            case 9 -> "REPLACE INTO items VALUES (%d, 'sku%d', %d)".formatted(key, other % 3, other);
            case 10 -> "INSERT INTO clicks VALUES (%d, 'twin'), (%1$d, NULL)".formatted(key % 500);
            case 11 -> "UPDATE clicks SET note = 'seen' WHERE page = %d LIMIT 1".formatted(key % 500);
            case 12 -> "DELETE FROM clicks WHERE page = %d LIMIT 2".formatted(key % 500);
            default -> "ROLLBACK";
        };
    }

    /** Its commits lie in the binlog for a while before they are visible, which is when a snapshot can lose them. */
    private static Mysql slowToCommit(String gtids) {
        return Rig.mysql(
                "--loose-gtid-mode=" + gtids,
                "--loose-enforce-gtid-consistency=" + gtids,
                "--loose-binlog-group-commit-sync-delay=10000");
    }

    private static TarnProcess withSmallChunks() {
        return Rig.newTarn().withJavaOptions("-Dtarn.snapshot.chunkRows=100").start();
    }

    private static long snapshotRows(JobStatus status) {
        return status.tables().values().stream()
                .mapToLong(JobStatus.Table::snapshotRows)
                .sum();
    }
}
