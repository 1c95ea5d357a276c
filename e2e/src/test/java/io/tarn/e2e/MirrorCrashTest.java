package io.tarn.e2e;

import static io.tarn.e2e.Jobs.numbers;
import static io.tarn.e2e.Jobs.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.job.JobStatus;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Kills Tarn while it mirrors a MySQL that is being written. {@code -Dseed=N} gives other transactions and moments. */
class MirrorCrashTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int KEYS = 1000;

    @Test
    void mirrorsEqualMysqlAfterKillsAndNoReaderSeesARowTwice() {
        var shop = Rig.mysql().newDatabase("""
                CREATE TABLE customers (id INT PRIMARY KEY, visits INT NOT NULL);
                CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, status INT NOT NULL,
                  FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE);
                CREATE TABLE clicks (page INT, note VARCHAR(10));
                CREATE TABLE visits (page INT);
                INSERT INTO customers SELECT n, 0 FROM %1$s;
                INSERT INTO orders SELECT n, n DIV 2, n MOD 5 FROM %1$s;
                INSERT INTO clicks SELECT n MOD 100, 'twin' FROM %1$s""".formatted(numbers(KEYS)));
        var moments = new Random(SEED);
        try (var tarn = Rig.newTarn()
                .withJavaOptions("-Dtarn.snapshot.chunkRows=100", "-Dtarn.mirror.deadRows=300")
                .start()) {
            Job copy;
            Job history;
            try (var _ = new Traffic(shop, SEED, MirrorCrashTest::transaction)) {
                history = tarn.replicate(
                        shop,
                        Map.of(
                                "destination",
                                "clickhouse",
                                "commit_interval",
                                "100ms",
                                "mode",
                                "append",
                                "include",
                                List.of("visits")));
                history.sync();
                copy = tarn.replicate(
                        shop,
                        Map.of(
                                "destination",
                                "clickhouse",
                                "commit_interval",
                                "100ms",
                                "snapshot_rows_per_second",
                                2000,
                                "tables",
                                Map.of("orders", Map.of("create", Map.of("order_by", "status, customer")))));
                int rows = 150 + moments.nextInt(600);
                await().until(() -> copy.status().tables().values().stream()
                                .mapToLong(JobStatus.Table::snapshotRows)
                                .sum()
                        >= rows);
                tarn.kill();
            }
            for (int kill = 1; kill <= 3; kill++) {
                tarn.start();
                copy.sync();
                try (var traffic = new Traffic(shop, SEED + 10L * kill, MirrorCrashTest::transaction)) {
                    traffic.awaitCommits(100 + moments.nextInt(100));
                    for (int look = moments.nextInt(10); look >= 0; look--) {
                        assertThat(query(copy, "orders", "SELECT id FROM %s GROUP BY id HAVING count() > 1"))
                                .isEmpty();
                    }
                    tarn.kill();
                }
            }
            tarn.start();

            Jobs.assertEqualWithoutReloads(copy);
            history.assertLakeEqualsMysql("visits");
        }
    }

    private static List<String> transaction(Random random) {
        return Stream.generate(() -> statement(random))
                .limit(1 + random.nextInt(4))
                .toList();
    }

    private static String statement(Random random) {
        int key = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        return switch (random.nextInt(20)) {
            case 0 -> "DELETE FROM customers WHERE id = " + key;
            case 1, 2, 3 ->
                "INSERT INTO customers VALUES (%d, 0) ON DUPLICATE KEY UPDATE visits = visits + 1".formatted(key);
            case 4, 5, 6 -> "INSERT IGNORE INTO orders VALUES (%d, %d, 0)".formatted(key, other);
            case 7, 8, 9 -> "UPDATE orders SET status = %d WHERE id BETWEEN %d AND %2$d + 5".formatted(other % 5, key);
            case 10 -> "UPDATE IGNORE orders SET id = %d WHERE id = %d".formatted(other, key);
            case 11, 12 -> "INSERT INTO clicks VALUES (%d, 'twin'), (%1$d, NULL)".formatted(key % 100);
            case 13, 14 -> "UPDATE clicks SET note = 'seen' WHERE page = %d LIMIT 1".formatted(key % 100);
            case 15, 16 -> "DELETE FROM clicks WHERE page = %d LIMIT 2".formatted(key % 100);
            default -> "INSERT INTO visits VALUES (%d)".formatted(key % 10);
        };
    }
}
