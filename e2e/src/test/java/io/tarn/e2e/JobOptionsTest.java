package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.job.JobStatus;
import io.tarn.e2e.lake.StoredBytes;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The modes and options of a job. */
class JobOptionsTest {
    private static final String SHOP = """
            CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40), card VARCHAR(40), active BOOLEAN, joined DATE);
            CREATE TABLE orders (id INT PRIMARY KEY, user INT, FOREIGN KEY (user) REFERENCES users (id) ON DELETE CASCADE);
            CREATE TABLE tmp_a (id INT PRIMARY KEY);
            INSERT INTO users VALUES (1, 'clear-email-1', 'clear-card-1', 1, '2024-01-05'), (2, 'clear-email-2', 'clear-card-2', 5, '2024-02-05');
            INSERT INTO orders VALUES (10, 1), (20, 2)""";

    @Test
    void tablesComeAndGoWithoutDisturbingTheRest() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(source, Map.of("exclude", List.of("tmp_*", "orders")))) {
            assertThat(job.sync().tables()).containsOnlyKeys("users");
            source.execute("CREATE TABLE tmp_b LIKE tmp_a; INSERT INTO orders VALUES (30, 1)");
            job.define(Map.of("include", List.of("users", "ord?rs")));
            assertEqualWithoutReloads(job, "users", "orders");

            job.define(Map.of("include", List.of("orders")));
            source.execute("DELETE FROM users WHERE id = 1");
            assertEqualWithoutReloads(job, "orders");
            assertThat(job.status().tables()).containsOnlyKeys("orders");
            assertThat(query(job, "users", "SELECT count() FROM %s")).containsExactly(List.of("2"));

            job.define(Map.of());
            assertThat(job.assertLakeEqualsMysql().tables().get("orders").reloads())
                    .isZero();
        }
    }

    @Test
    void severalDatabasesShareOneJob() {
        var one = Rig.mysql().newDatabase(SHOP);
        var two = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(one, Map.of("paused", true))) {
            job.tarn()
                    .api()
                    .put(
                            "jobs",
                            job.name(),
                            Map.of(
                                    "source",
                                    job.name(),
                                    "databases",
                                    List.of(one.name(), two.name()),
                                    "include",
                                    List.of("users", two.name() + ".orders")));
            job.sync();
            two.execute("DELETE FROM users WHERE id = 1");
            assertThat(job.sync().tables())
                    .containsOnlyKeys(one.name() + ".users", two.name() + ".users", two.name() + ".orders");
            assertThat(query(job, "users", "SELECT id FROM %s ORDER BY id"))
                    .containsExactly(List.of("1"), List.of("2"));
            assertThat(query(new Job(job.tarn(), job.name(), two), "orders", "SELECT id FROM %s"))
                    .containsExactly(List.of("20"));
        }
    }

    @Test
    void aProtectedValueReachesNoFileEvenThroughARenameOrAShadowTable() throws IOException {
        var source = Rig.mysql().newDatabase(SHOP, "DROP TABLE orders");
        try (var job = Rig.tarn()
                .replicate(
                        source,
                        Map.of(
                                "tables",
                                Map.of(
                                        "users",
                                        Map.of(
                                                "hash_columns",
                                                List.of("email"),
                                                "exclude_columns",
                                                List.of("card")))))) {
            job.sync();
            source.execute("""
                    CREATE TABLE _users_gho LIKE users; INSERT INTO _users_gho SELECT * FROM users;
                    CREATE TABLE _users_del (id INT PRIMARY KEY); DROP TABLE _users_del;
                    RENAME TABLE users TO _users_del, _users_gho TO users;
                    ALTER TABLE users DROP card; ALTER TABLE users ADD card VARCHAR(40) AFTER email;
                    ALTER TABLE users RENAME COLUMN card TO pan, RENAME COLUMN email TO mail;
                    INSERT INTO users VALUES (3, 'clear-email-3', 'clear-card-3', 0, NULL)""");
            job.sync();
            assertThat(query(job, "users", "SELECT id, mail FROM %s ORDER BY id"))
                    .isEqualTo(source.query("SELECT id, SHA2(mail, 256) FROM users ORDER BY id"));
            for (var table : List.of("users", "_users_del")) {
                assertThat(query(job, table, "SELECT * FROM %s"))
                        .isNotEmpty()
                        .allSatisfy(row -> assertThat(row).hasSize(4).noneMatch(value -> value.contains("clear-")));
            }
            // Iceberg's metadata holds each file's least and greatest values.
            var namespace =
                    Path.of(URI.create(job.describe("users").location())).getParent();
            assertThat(StoredBytes.filesWith("mail", namespace)).isNotEmpty();
            assertThat(StoredBytes.filesWith(
                            "clear-", namespace, job.tarn().home().resolve("index")))
                    .isEmpty();
            assertThat(job.tarn().log()).doesNotContain("clear-");
        }
    }

    @Test
    void aValueThatDoesNotFitItsOverrideIsKeptAsText() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn()
                .replicate(
                        source,
                        Map.of(
                                "tables",
                                Map.of("users", Map.of("types", Map.of("active", "boolean", "id", "string")))))) {
            job.sync();
            source.execute("INSERT INTO users (id, active) VALUES (3, 0); UPDATE users SET active = 1 WHERE id = 1");
            job.sync();
            assertThat(query(job, "users", "SELECT id, toString(active), _tarn_unmapped FROM %s ORDER BY id"))
                    .containsExactly(
                            List.of("1", "true", "NULL"),
                            List.of("2", "NULL", "{\"active\":\"5\"}"),
                            List.of("3", "false", "NULL"));
        }
    }

    @Test
    void aPartitionSpecChangesInPlace() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn()
                .replicate(source, Map.of("tables", Map.of("users", Map.of("partition", "/{id, bucket[4]}"))))) {
            job.sync();
            job.define(Map.of("tables", Map.of("users", Map.of("partition", "/{joined, month}"))));
            source.execute("UPDATE users SET joined = '2025-07-01' WHERE id = 1");
            assertEqualWithoutReloads(job);
            source.execute("ALTER TABLE users DROP COLUMN joined; INSERT INTO users (id) VALUES (3)");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void appendKeepsEveryChangeInOrder() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(source, Map.of("mode", "append"))) {
            job.sync();
            source.execute("""
                    INSERT INTO orders VALUES (30, 1); UPDATE orders SET user = 2 WHERE id = 30; DELETE FROM users WHERE id = 1;
                    ALTER TABLE orders ADD COLUMN note INT DEFAULT 3; TRUNCATE orders""");
            job.sync();
            assertThat(
                            query(
                                    job,
                                    "orders",
                                    "SELECT _tarn_op, id, user FROM %s WHERE _tarn_time > now() - 600 AND _tarn_position != '' ORDER BY _tarn_sequence, id"))
                    .map(row -> String.join(" ", row))
                    .containsExactly(
                            "snapshot 10 1",
                            "snapshot 20 2",
                            "insert 30 1",
                            "update 30 2",
                            "delete 10 1",
                            "truncate NULL NULL");
        }
    }

    @Test
    void streamOnlyStartsFromNowOrFromAPosition() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var fromNow = Rig.tarn().replicate(source, Map.of("mode", "stream_only"))) {
            var position = fromNow.status().position();
            source.execute(
                    "INSERT INTO orders VALUES (30, 1), (40, 2); UPDATE orders SET user = 2 WHERE id = 10; DELETE FROM users WHERE id = 1");
            try (var fromThen = Rig.tarn().replicate(source, Map.of("mode", "stream_only", "start_from", position))) {
                for (var job : List.of(fromNow, fromThen)) {
                    job.sync();
                    assertThat(query(job, "orders", "SELECT id FROM %s ORDER BY id"))
                            .containsExactly(List.of("10"), List.of("40"));
                }
            }
            source.execute("CREATE TABLE later (id INT PRIMARY KEY, v TEXT); INSERT INTO later VALUES (1, 'a')");
            assertEqualWithoutReloads(fromNow, "later");
            source.execute("ALTER TABLE later ADD COLUMN n INT DEFAULT 4");
            assertThat(Jobs.awaitFailure(fromNow)).contains("CHANGE_NOT_REPLICABLE", "later");
        }
    }

    @Test
    void fullRefreshNeedsNoBinlog() throws IOException {
        try (var server = Mysql.forTests(Rig.newFolder("unlogged"), List.of("--skip-log-bin"))) {
            var source = server.newDatabase(SHOP);
            assertThatThrownBy(() -> Rig.tarn().replicate(source))
                    .hasMessageContainingAll("BINLOG_DISABLED", "--log-bin");
            try (var job = Rig.tarn().replicate(source, Map.of("mode", "full_refresh"))) {
                job.assertLakeEqualsMysql();
                source.execute(
                        "DELETE FROM users WHERE id = 1; ALTER TABLE users MODIFY active VARCHAR(9), DROP email",
                        "DROP TABLE tmp_a");
                assertThat(job.assertLakeEqualsMysql().tables().get("tmp_a").state())
                        .isEqualTo(JobStatus.TableState.DROPPED);
                assertThat(job.tarn().api().verify(job.name(), false).equal()).isTrue();
            }
        }
    }

    @Test
    void aJobWithAScheduleRestsBetweenItsRuns() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(source, Map.of("schedule", "2s"))) {
            await().until(() -> job.status().state() == JobStatus.State.IDLE);
            source.execute("DELETE FROM users WHERE id = 1");
            await().until(() -> query(job, "orders", "SELECT id FROM %s").equals(List.of(List.of("20"))));
            await().until(() -> job.status().state() == JobStatus.State.IDLE);
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aDroppedTableStaysAndMovesAsideWhenItsNameIsUsedAgain() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("DROP TABLE orders");
            assertThat(job.sync().tables().get("orders").state()).isEqualTo(JobStatus.TableState.DROPPED);
            source.execute("CREATE TABLE orders (code CHAR(2) PRIMARY KEY); INSERT INTO orders VALUES ('aa')");
            assertEqualWithoutReloads(job);
            var aside = Jobs.events(job).stream()
                    .filter(event -> event.contains("used again"))
                    .findFirst()
                    .orElseThrow()
                    .replaceAll(".* (\\S+)\\.$", "$1");
            assertThat(job.tarn().api().sql("SELECT count() FROM " + aside).text())
                    .containsExactly(List.of("2"));
        }
    }

    @Test
    void aShadowTableThatIsNotCopiedTakesOverTheLakeTable() {
        var source = Rig.mysql().newDatabase(SHOP);
        try (var job = Rig.tarn().replicate(source, Map.of("include", List.of("tmp_a")))) {
            job.sync();
            source.execute(
                    "CREATE TABLE _tmp_a_new (id BIGINT PRIMARY KEY, n INT); INSERT INTO _tmp_a_new VALUES (1, 2); RENAME TABLE tmp_a TO _tmp_a_old, _tmp_a_new TO tmp_a");
            assertThat(job.assertLakeEqualsMysql("tmp_a").tables())
                    .hasSize(1)
                    .allSatisfy((_, table) -> assertThat(table.reloads()).isOne());
        }
    }
}
