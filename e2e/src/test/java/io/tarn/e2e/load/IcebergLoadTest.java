package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.load.LoadStatus.State;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergLoadTest {
    private final Job job = Rig.tarn()
            .replicate(Rig.mysql()
                    .newDatabase(
                            "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, total DECIMAL(8, 2), day DATE)",
                            "INSERT INTO orders VALUES (1, 1, 1.5, '1950-01-01'), (2, 1, NULL, NULL), (3, 2, 300, '2026-01-31')",
                            "CREATE TABLE users (id INT PRIMARY KEY, name TEXT)",
                            "INSERT INTO users VALUES (1, 'Ada'), (2, 'Bo')"));
    private final Sales sales = new Sales();

    @BeforeEach
    void snapshot() {
        job.sync();
    }

    @AfterEach
    void stop() {
        sales.close();
        job.close();
    }

    @ParameterizedTest
    @CsvSource({"key: id", "''"})
    void followingAppliesUpdatesDeletesAndNewColumnsButIgnoresCompaction(String key) {
        var load = define("", "create: true", key);
        load.sync();
        change(
                "UPDATE orders SET total = 2 WHERE id = 2",
                "DELETE FROM orders WHERE id = 1",
                "INSERT INTO orders VALUES (4, 2, 4, NULL)");
        var status = load.sync();
        assertEqualsLake();

        job.maintain("orders", "compact");
        assertThat(load.sync().runs()).isEqualTo(status.runs());
        change("ALTER TABLE orders ADD note VARCHAR(9)", "UPDATE orders SET note = 'x', id = 5 WHERE id = 3");
        load.sync();
        assertEqualsLake();
    }

    @Test
    void onceAtASnapshotOrTimeGivesTheRowsOfThen() {
        var first = define("", "create: true", "interval: once").sync();
        var then = Instant.now();
        change("DELETE FROM orders");
        assertThat(sales.load.sync().state()).isEqualTo(State.DONE);

        for (String version : List.of("snapshot: " + first.snapshot(), "as_of: '%s'".formatted(then))) {
            sales.load.close();
            define(version, "", "").sync();
        }

        assertThat(sales.rows("SELECT id, count() FROM @.t GROUP BY id ORDER BY id"))
                .containsExactly("1|3", "2|3", "3|3");
    }

    @Test
    void sqlJoinsLakeTablesAndTheTargetsOwn() {
        sales.execute("CREATE TABLE @.tiers ORDER BY user_id AS SELECT 1 AS user_id, 'gold' AS tier");
        var load = define(
                "",
                "create: true",
                "key: id\nsql: SELECT source.id AS id, name, tier FROM source JOIN %s AS u ON u.id = source.user_id JOIN @.tiers AS t ON t.user_id = u.id"
                        .formatted(job.lakeTable("users")));
        load.sync();
        change("UPDATE users SET name = 'Al' WHERE id = 1", "UPDATE orders SET total = 9 WHERE id = 2");
        load.sync();

        assertThat(sales.rows("SELECT * FROM @.t ORDER BY id")).containsExactly("1|Ada|gold", "2|Al|gold");
    }

    @Test
    void deadLetterIsRetriedAsTheRowIsNow() {
        sales.execute("CREATE TABLE @.t (id Int32, total Nullable(Decimal(3, 1))) ORDER BY id");
        var load = define("", "", "key: id\non_error: dead_letter");
        assertThat(load.sync().deadLetters()).isOne();
        change("UPDATE orders SET total = 400 WHERE id = 3");
        load.sync();
        sales.execute("ALTER TABLE @.t MODIFY COLUMN total Nullable(Decimal(12, 2))");

        assertThat(load.post("dead-letters/retry").deadLetters()).isZero();
        assertThat(sales.rows("SELECT * FROM @.t ORDER BY id")).containsExactly("1|1.5", "2|NULL", "3|400");
    }

    @ParameterizedTest
    @CsvSource({"DELETE FROM orders WHERE user_id = 2", "UPDATE orders SET user_id = NULL WHERE user_id = 2"})
    void rowLeavesThoughTheRowThatItWasJoinedToHasLeftWithIt(String change) {
        var load = define(
                "",
                "create: true",
                "key: id\nsql: SELECT o.id AS id, name FROM source o JOIN %s AS u ON u.id = o.user_id"
                        .formatted(job.lakeTable("users")));
        load.sync();
        change("DELETE FROM users WHERE id = 2", change);
        load.sync();

        assertThat(sales.rows("SELECT * FROM @.t ORDER BY id")).containsExactly("1|Ada", "2|Ada");
    }

    @ParameterizedTest
    @CsvSource({"DELETE FROM orders WHERE id = 1", "UPDATE orders SET total = 7 WHERE id = 1"})
    void keyThatRepeatsStopsTheLoadBeforeItDeletesOtherRows(String change) {
        // With so many others, the change is read from the files, and not by comparing snapshots.
        change("INSERT INTO orders (id, user_id) VALUES (4, 4), (5, 5), (6, 6), (7, 7), (8, 8), (9, 9), (10, 10)");
        var load = define("", "create: true", "key: user_id");
        load.sync();
        change(change);

        assertThatThrownBy(load::sync).hasMessageContaining("KEY_NOT_UNIQUE");
        assertThat(sales.rows("SELECT count() FROM @.t")).containsExactly("10");
    }

    @ParameterizedTest
    @CsvSource({"'', o.id AS id", "key: id, o.id + 1 AS id", "key: id, u.id AS id", "key: name, o.id AS id"})
    void joinWithoutAKeyOfTheSourceMayRunOnceButNotFollow(String key, String id) {
        var sql = "sql: SELECT %s, name FROM source o JOIN %s AS u ON u.id = o.user_id\n"
                .formatted(id, job.lakeTable("users"));

        assertThatThrownBy(() -> define("", "create: true", sql + key))
                .hasMessageContainingAll("a deleted row would stay", "Set 'key'");
        assertThat(define("", "create: true", sql + "interval: once").sync().rows())
                .isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"key: id", "''"})
    void renamedColumnStopsTheLoadUntilTheTargetsIsRenamedToo(String key) {
        var load = define("", "create: true", key);
        load.sync();
        change("ALTER TABLE orders RENAME COLUMN user_id TO buyer", "UPDATE orders SET total = 2 WHERE id = 2");

        assertThatThrownBy(load::sync).hasMessageContainingAll("'user_id' is now named 'buyer'", "RENAME COLUMN");
        sales.execute("ALTER TABLE @.t RENAME COLUMN user_id TO buyer");
        load.sync();

        assertEqualsLake();
    }

    @ParameterizedTest
    @CsvSource({"key: id", "''"})
    void columnsThatSwapNamesSwapTheirValuesInTheTarget(String key) {
        change("ALTER TABLE orders ADD seller INT", "UPDATE orders SET seller = 7");
        var load = define("", "create: true", key);
        load.sync();

        change(
                "ALTER TABLE orders RENAME COLUMN user_id TO seller, RENAME COLUMN seller TO user_id",
                "UPDATE orders SET total = 2 WHERE id = 2");
        load.sync();

        assertThat(sales.rows("SELECT id, user_id, seller FROM @.t ORDER BY id"))
                .containsExactly("1|7|1", "2|7|1", "3|7|2");
    }

    @Test
    void expiredSnapshotStopsTheLoad() throws IOException {
        var load = define("", "create: true", "key: id");
        var reflected = load.sync().snapshot();
        load.post("pause");
        change("DELETE FROM orders WHERE id = 1");
        try (var catalog = new RESTCatalog()) {
            catalog.initialize(
                    "tarn",
                    Map.of("uri", job.tarn().catalogUrl(), "token", job.tarn().token()));
            catalog.loadTable(TableIdentifier.parse(job.lakeTable("orders")))
                    .expireSnapshots()
                    .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                    .expireSnapshotId(Long.parseLong(reflected))
                    .commit();
        }
        load.post("resume");

        assertThatThrownBy(load::sync)
                .hasMessageContaining("the snapshot %s of".formatted(reflected))
                .hasMessageContaining("has expired");
    }

    private Load define(String from, String into, String more) {
        return sales.load.define(
                "from: {connection: lake, table: %s, %s}\ninto: {connection: outside, table: '@.t', %s}\n%s"
                        .formatted(job.lakeTable("orders"), from, into, more));
    }

    private void change(String... statements) {
        job.source().execute(statements);
        job.sync();
    }

    private void assertEqualsLake() {
        var query = "SELECT toString(tuple(* REPLACE toFloat64(total) AS total)) FROM %s ORDER BY id";
        assertThat(Rig.clickHouse().query(sales.load.named(query.formatted("@.t"))))
                .isEqualTo(job.tarn()
                        .api()
                        .sql(query.formatted(job.lakeTable("orders")))
                        .text());
    }
}
