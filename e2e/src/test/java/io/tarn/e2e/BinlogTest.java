package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Rig;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What one connection can put in the binlog, whatever the server's settings. */
class BinlogTest {
    private static final String TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 7, note TEXT, doc JSON);
            INSERT INTO t VALUES (1, 1, 'one', '{"a": [1, 2], "pad": "some more text to make a diff worthwhile"}'), (2, 2, 'two', NULL), (3, 3, NULL, '[]')""";

    @Test
    void partialRowImagesAreCompletedFromTheLake() {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("""
                    SET binlog_row_image = MINIMAL /*!80003 , binlog_row_value_options = 'PARTIAL_JSON' */;
                    INSERT INTO t (id) VALUES (4); UPDATE t SET n = n + 1; UPDATE t SET id = 9 WHERE id = 2; DELETE FROM t WHERE id = 3;
                    UPDATE t SET doc = JSON_SET(doc, '$.a[0]', 5) WHERE id = 1;
                    SET binlog_row_image = NOBLOB; UPDATE t SET n = 0 WHERE id = 1""");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aChangeLoggedAsSqlInAnotherDatabaseReloadsNothing() {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            Rig.mysql().newDatabase(TABLE, "SET binlog_format = STATEMENT; UPDATE t SET n = n * 10");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aTriggerBehindAChangeLoggedAsSqlIsNotMissed() {
        var source = Rig.mysql()
                .newDatabase(
                        TABLE,
                        "CREATE TABLE audit (id INT)",
                        "CREATE TRIGGER noted AFTER UPDATE ON t FOR EACH ROW INSERT INTO audit VALUES (NEW.id)");
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("SET binlog_format = STATEMENT; UPDATE t SET n = n * 10");
            job.assertLakeEqualsMysql();
        }
    }

    @Test
    void xaPreparedBeforeTheJobOrBeforeARestartCountsAtItsCommit() throws SQLException {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var early = source.connect();
                var late = source.connect();
                var first = early.createStatement();
                var second = late.createStatement()) {
            first.execute("XA START '%s-1'; INSERT INTO t (id) VALUES (10); XA END '%1$s-1'; XA PREPARE '%1$s-1'"
                    .formatted(source.name()));
            source.execute("FLUSH BINARY LOGS");
            try (var job = Rig.tarn().replicate(source)) {
                second.execute("XA START '%s-2'; DELETE FROM t WHERE id = 1; XA END '%1$s-2'; XA PREPARE '%1$s-2'"
                        .formatted(source.name()));
                assertEqualWithoutReloads(job);
                job.pause();
                first.execute("XA COMMIT '%s-1'".formatted(source.name()));
                second.execute("XA COMMIT '%s-2'".formatted(source.name()));
                job.resume();
                assertEqualWithoutReloads(job);
            }
        }
    }

    @Test
    void rowsOfATableWithoutTransactionsSurviveARollback() {
        var source = Rig.mysql(
                        "--loose-gtid-mode=OFF",
                        "--loose-enforce-gtid-consistency=OFF",
                        "--loose-binlog-group-commit-sync-delay=10000")
                .newDatabase(TABLE, "CREATE TABLE plain (id INT PRIMARY KEY) ENGINE=MyISAM");
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("""
                    BEGIN; INSERT INTO t (id) VALUES (5); SAVEPOINT s; INSERT INTO t (id) VALUES (6); INSERT INTO plain VALUES (1); ROLLBACK TO s; COMMIT;
                    BEGIN; DELETE FROM t; INSERT INTO plain VALUES (2); ROLLBACK""");
            job.assertLakeEqualsMysql();
        }
    }

    @Test
    void rowsThatABlackholeLogsAreNotStored() {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("ALTER TABLE t ENGINE = BLACKHOLE");
            job.sync();
            source.execute("INSERT INTO t (id) VALUES (8)");
            job.assertLakeEqualsMysql();
        }
    }

    /** {@code -Drows=10000000 -Dheap=1g} is the full size. */
    @Test
    void aTransactionLargerThanTheHeapShowsAtOnce() {
        int rows = Integer.getInteger("rows", 600_000);
        var source = Rig.mysql().newDatabase("CREATE TABLE big (id INT PRIMARY KEY, filler VARCHAR(500))");
        try (var tarn = Rig.newTarn()
                .withJavaOptions("-Xmx" + System.getProperty("heap", "256m"))
                .start()) {
            var job = tarn.replicate(source, Map.of("commit_interval", "100ms"));
            job.sync();
            source.execute("INSERT INTO big SELECT n, REPEAT(MD5(n), %d) FROM %s"
                    .formatted(rows > 1_000_000 ? 4 : 15, numbers(rows)));
            await().atMost(Duration.ofMinutes(6)).until(() -> {
                var count = Jobs.query(job, "big", "SELECT count() FROM %s")
                        .getFirst()
                        .getFirst();
                assertThat(count).isIn("0", Integer.toString(rows));
                return !count.equals("0");
            });
            assertThat(Jobs.query(job, "big", "SELECT sum(id), sum(CRC32(filler)) FROM %s"))
                    .isEqualTo(source.query("SELECT SUM(id), SUM(CRC32(filler)) FROM big"));
            assertThat(Jobs.events(job)).containsExactly("Loaded 0 rows.");
        }
    }
}
