package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.awaitFailure;
import static io.tarn.e2e.Jobs.events;
import static io.tarn.e2e.Jobs.numbers;
import static io.tarn.e2e.Jobs.query;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.Ports;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.OutsideClickHouse;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Mirrors into Tarn's own ClickHouse are read through its SQL, and the others directly. */
class MirrorTest {
    private static final String ORDERS = """
            CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(10) NOT NULL, placed DATETIME NOT NULL, total DECIMAL(8,2));
            INSERT INTO orders VALUES (1, 'new', '2030-01-05', 1.5), (2, 'new', '2030-02-05', NULL), (3, 'paid', '2030-02-06', 3)""";

    private final ApiClient api = Rig.tarn().api();
    private final OutsideClickHouse outside = Rig.clickHouse();
    private final String database = Rig.newName("sales");

    @Test
    void aMirrorFollowsRowsAndDdlWithoutReloadsAndVerifies() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        try (var job = mirror(shop, "")) {
            job.sync();
            shop.execute(
                    "UPDATE orders SET total = 9 WHERE id = 1",
                    "ALTER TABLE orders ADD COLUMN note TEXT AFTER id",
                    "UPDATE orders SET id = 4, note = 'moved' WHERE id = 2");
            assertEqualWithoutReloads(job);
            shop.execute(
                    "DELETE FROM orders WHERE id = 3",
                    "ALTER TABLE orders RENAME COLUMN note TO remark, DROP COLUMN status, MODIFY id BIGINT",
                    "INSERT INTO orders VALUES (1e10, 'big', '2030-03-01', 0)");
            assertEqualWithoutReloads(job);
            assertThat(api.verify(job.name(), false).equal()).isTrue();

            shop.execute("SET sql_log_bin = 0", "UPDATE orders SET total = 77 WHERE id = 1");
            assertThat(api.verify(job.name(), true).equal()).isFalse();
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aRowThatChangesItsSortingKeyOrPartitionIsThereOnce() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        try (var job = mirror(shop, """
                'tables': {'orders': {'create': {'order_by': '(status, total)', 'partition_by': 'toYYYYMM(placed)',
                                                 'ttl': 'placed + INTERVAL 50 YEAR'}}}""")) {
            job.sync();
            for (var change : List.of(
                    "UPDATE orders SET status = 'sent', placed = '2030-07-01' WHERE id < 3",
                    "UPDATE orders SET status = 'new', placed = '2030-01-05' WHERE id = 1",
                    "SET binlog_row_image = 'MINIMAL'; DELETE FROM orders WHERE id = 3; UPDATE orders SET total = 8")) {
                shop.execute(change);
                assertEqualWithoutReloads(job);
            }
            assertThat(query(job, "orders", "SELECT id FROM %s WHERE toYYYYMM(placed) = 203002 OR status = 'paid'"))
                    .isEmpty();

            shop.execute("ALTER TABLE orders RENAME COLUMN status TO state");
            assertEqualWithoutReloads(job);
            assertThat(events(job)).anyMatch(event -> event.contains("names a column that it lacks"));
        }
    }

    @Test
    void equalRowsWithoutAKeyKeepTheirNumber() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE clicks (page INT, note TEXT)",
                        "INSERT INTO clicks SELECT n MOD 3, NULL FROM " + numbers(30));
        try (var job = mirror(
                shop, "'tables': {'clicks': {'key': ['page']}}, 'mirror': {'batch_size': 2, 'write_threads': 1}")) {
            job.sync();
            shop.execute("""
                    DELETE FROM clicks WHERE page = 0 LIMIT 4; INSERT INTO clicks VALUES (0, NULL), (7, 'x'), (7, 'x');
                    DELETE FROM clicks WHERE page = 7 LIMIT 1; UPDATE clicks SET note = 'seen' WHERE page = 1 LIMIT 3""");
            assertEqualWithoutReloads(job);
            shop.execute(
                    "DELETE FROM clicks WHERE page = 0 LIMIT 2",
                    "ALTER TABLE clicks ADD COLUMN more INT",
                    "DELETE FROM clicks WHERE page = 1 LIMIT 5");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void appendKeepsEveryChange() {
        var shop = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL)", "INSERT INTO t VALUES (1, 1)");
        try (var job = mirror(shop, "'mode': 'append'")) {
            job.sync();
            shop.execute("UPDATE t SET v = 2", "DELETE FROM t", "TRUNCATE t");
            job.sync();
            assertThat(query(job, "t", "SELECT _tarn_op, v FROM %s ORDER BY _tarn_sequence"))
                    .hasToString("[[snapshot, 1], [update, 2], [delete, 2], [truncate, NULL]]");
        }
    }

    @Test
    void clickHouseTypesTakeThePlaceOfTheUsualOnesAndNoValueIsBent() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        try (var job = mirror(shop, """
                'tables': {'orders': {'types': {'id': 'UInt8', 'status': 'LowCardinality(String)', 'placed': 'DateTime', 'total': 'string'}}}""")) {
            job.sync();
            shop.execute(
                    "SET binlog_row_image = 'MINIMAL'; DELETE FROM orders WHERE id = 3; UPDATE orders SET status = 'sent'");
            job.sync();
            assertThat(query(job, "orders", "SELECT toTypeName((id, status, placed, total)), * FROM %s WHERE id != 2"))
                    .hasToString(
                            "[[Tuple(UInt8, LowCardinality(String), Nullable(DateTime), Nullable(String)), 1, sent, 2030-01-05 00:00:00, 1.50]]");
            assertThat(api.verify(job.name(), false).equal()).isTrue();

            shop.execute("UPDATE orders SET placed = '1950-01-01' WHERE id = 1");
            assertThat(awaitFailure(job)).contains("UNSUPPORTED_TYPE", "placed", "DateTime");
            job.define(options("'tables': {'orders': {'types': {'id': 'UInt8'}}}"));
            job.assertLakeEqualsMysql();

            job.define(options("'tables': {'orders': {'types': {'total': 'Decimal(8, 0)'}}}"));
            assertThat(awaitFailure(job)).contains("column total has a value that does not fit Decimal(8, 0)");
            job.define(options("'tables': {'orders': {'types': {'id': 'UInt8'}}}"));
            job.sync();

            shop.execute("UPDATE orders SET id = 300 WHERE id = 1");
            assertThat(awaitFailure(job)).contains("UNSUPPORTED_TYPE", "UInt8");
        }
    }

    @Test
    void aDateThatClickHouseCannotParseIsKeptWithAWarning() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, until DATE)", "INSERT INTO t VALUES (1, '9999-12-31')");
        try (var job = mirror(shop, "")) {
            job.assertLakeEqualsMysql();
            assertThat(events(job)).anyMatch(event -> event.contains("'until' has the date 9999-12-31"));

            job.define(options("'tables': {'t': {'types': {'until': 'DateTime64(0)'}}}"));
            job.sync();
            assertThat(query(job, "t", "SELECT id FROM %s WHERE until = '9999-12-31'"))
                    .hasSize(1);
        }
    }

    @Test
    void nullsCanReadAsZeroValues() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, n INT, s TEXT, d DECIMAL(30,2), at DATETIME)",
                        "INSERT INTO t (id) VALUES (1)");
        try (var job = mirror(shop, "'mirror': {'nulls': 'defaults'}")) {
            job.sync();
            assertThat(query(job, "t", "SELECT *, toTypeName(n) FROM %s"))
                    .hasToString("[[1, 0, , 0.00, 1970-01-01 00:00:00.000000, Int32]]");
            assertThat(api.verify(job.name(), false).equal()).isTrue();

            job.define(options(""));
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aPreviewShowsTheTablesAndMakesNone() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        api.put("connections", database + "_source", shop.server().connectionDefinition());
        Function<String, JsonNode> preview = more -> {
            var job = toOutside(more);
            job.putAll(Map.of("source", database + "_source", "database", shop.name()));
            return api.call("POST", "/jobs/planned/preview", job).at("/tables/0");
        };

        var table = preview.apply("""
                'mirror': {'create': {'on_cluster': '{cluster}'}},
                'tables': {'orders': {'create': {'order_by': 'status', 'ttl': 'placed + INTERVAL 1 DAY'}}}""");
        assertThat(table.get("table").asText() + " " + table.get("action").asText())
                .isEqualTo(database + ".orders create");
        assertThat(table.at("/statements/0").asText())
                .contains(
                        "ON CLUSTER `{cluster}`",
                        "`total` Nullable(Decimal(8, 2))",
                        "ENGINE = ReplicatedReplacingMergeTree(_tarn_version)",
                        "ORDER BY (`status`, `id`, `placed`)",
                        "TTL placed + INTERVAL 1 DAY");
        assertThat(tablesOutside()).isEmpty();

        Map.of(
                        "'tables': {'orders': {'create': {'order_by': 'nope'}}}",
                        "nope",
                        "'tables': {'orders': {'types': {'id': 'Int33'}}}",
                        "Int33",
                        "'tables': {'orders': {'partition': '/{id, identity}'}}",
                        "partition_by",
                        "'mirror': {'create': {'engine': 'SummingMergeTree'}}",
                        "cannot keep a mirror",
                        "'mirror': {'create': {'engine': 'MergeTree', 'on_cluster': '{cluster}'}}",
                        "would leave the other servers",
                        "'mirror': {'create': {'engine': 'ReplicatedMergeTree(\\u0027/orders\\u0027, \\u0027one\\u0027)'}}",
                        "Put {table} or {uuid} in it",
                        "'mirror': {'create': {'on_cluster': 'nope'}}",
                        "no cluster 'nope'",
                        "'mirror': {'create': {'ttl': 'placed AS SELECT 1'}}",
                        "AS in the field 'mirror.create' is not allowed",
                        "'tables': {'orders': {'types': {'status': 'String DEFAULT file(id)'}}}",
                        "function file is not allowed",
                        "'destination': 'nope'",
                        "UNKNOWN_CONNECTION")
                .forEach((fault, message) ->
                        assertThatThrownBy(() -> preview.apply(fault)).hasMessageContaining(message));
    }

    @Test
    void aTableThatExistsStopsTheJobUnlessItIsKeptOrReplaced() {
        outside.execute(
                "CREATE DATABASE " + database,
                "CREATE TABLE %s.t (id UInt64, v String, own Int8) ENGINE = MergeTree ORDER BY id".formatted(database),
                "INSERT INTO %s.t VALUES (1, 'old', 0), (9, 'old', 0)".formatted(database));
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, 'new'), (2, 'new')");
        var rows = "SELECT id, v FROM %s.t ORDER BY id".formatted(database);
        assertThatThrownBy(() -> Rig.tarn().replicate(shop, toOutside("")))
                .hasMessageContainingAll("TABLE_NOT_OWNED", "if_exists");

        var replacing = toOutside("'mirror': {'if_exists': 'replace'}");
        try (var job = Rig.tarn().replicate(shop, toOutside("'mirror': {'if_exists': 'keep'}"))) {
            job.sync();
            shop.execute("DELETE FROM t WHERE id = 2");
            job.sync();
            assertThat(outside.query(rows)).hasToString("[[1, new], [9, old]]");
            assertThat(tablesOutside())
                    .filteredOn(table -> table.startsWith("t_tarn_kept_"))
                    .hasSize(1);
            assertThatThrownBy(() -> Rig.tarn().replicate(shop, replacing)).hasMessageContaining("TABLE_NOT_OWNED");
        }

        outside.execute(
                "CREATE OR REPLACE TABLE %s.t ENGINE = MergeTree ORDER BY () AS SELECT 5 AS other".formatted(database));
        try (var job = Rig.tarn().replicate(shop, replacing)) {
            job.sync();
            assertThat(outside.query(rows)).hasToString("[[1, new]]");
        }
    }

    @Test
    void aJobThatIsMadeAgainMustSayWhatBecomesOfItsTables() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        try (var job = Rig.tarn().replicate(shop, toOutside(""))) {
            job.sync();
            assertThatThrownBy(() -> api.delete("connections", database)).hasMessageContainingAll("IN_USE", job.name());
            assertThatThrownBy(() -> job.define(Map.of())).hasMessageContaining("an edit cannot change");
            api.delete("jobs", job.name());
            shop.execute("DELETE FROM orders WHERE id = 1");
            assertThat(idsOutside()).containsExactly("1", "2", "3");
            assertThatThrownBy(() -> job.define(toOutside(""))).hasMessageContaining("left tables in ClickHouse");

            for (var existing : List.of("resume", "replace")) {
                job.define(toOutside("'existing': '%s'".formatted(existing)));
                job.sync();
                assertThat(idsOutside()).containsExactly("2", "3");
                api.delete("jobs", job.name());
                assertThat(tablesOutside()).as("the view and its rows").hasSize(2);
            }
            job.define(toOutside("'existing': 'resume'"));
        }
    }

    @Test
    void aDatabaseThatSomeoneDropsIsMadeAgain() {
        var shop = Rig.mysql().newDatabase(ORDERS);
        try (var job = Rig.tarn().replicate(shop, toOutside("'commit_interval': '100ms'"))) {
            job.sync();
            outside.execute("DROP DATABASE " + database);
            shop.execute("DELETE FROM orders WHERE id = 1");
            job.sync();
            assertThat(idsOutside()).containsExactly("2", "3");
        }
    }

    @Test
    void aStatementWhoseAnswerIsLostCountsOnce() throws IOException {
        var shop = Rig.mysql().newDatabase("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (1), (1), (1), (1)");
        var options = toOutside("");
        try (var relay = new Relay(outside.settings().url().getPort())) {
            var relayed = new HashMap<>(outside.connectionDefinition());
            relayed.put("url", "http://%s:%d".formatted(Ports.LOOPBACK, relay.port()));
            api.put("connections", database, relayed);
            relay.loseTheAnswerTo("FORMAT Native");
            try (var job = Rig.tarn().replicate(shop, options)) {
                job.sync();
                for (var statement : List.of("FORMAT Native", "_tarn_step", "TRUNCATE TABLE")) {
                    relay.loseTheAnswerTo(statement);
                    shop.execute("DELETE FROM t WHERE n = 1 LIMIT 1; INSERT INTO t VALUES (2)");
                    job.sync();
                }
                assertThat(relay.lostAnswers()).isEqualTo(4);
                assertThat(outside.query("SELECT n, count() FROM %s.t GROUP BY n ORDER BY n".formatted(database)))
                        .hasToString("[[1, 2], [2, 3]]");
            }
        }
    }

    @Test
    void aUserWithoutRightsIsRefusedAtOnce() {
        var job = toOutside("");
        var reader = new HashMap<>(outside.connectionDefinition());
        reader.putAll(Map.of("user", "bi", "password", outside.readerPassword()));
        api.put("connections", database, reader);

        assertThatThrownBy(() -> Rig.tarn().replicate(Rig.mysql().newDatabase(ORDERS), job))
                .hasMessageContaining("Run GRANT SELECT, INSERT");
    }

    @Test
    void aCascadeReachesMoreChildrenThanFitInMemoryAtOnce() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE parent (id INT PRIMARY KEY)",
                        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, pad TEXT, FOREIGN KEY (parent) REFERENCES parent (id) ON UPDATE CASCADE)",
                        "INSERT INTO parent VALUES (1)",
                        "INSERT INTO child SELECT n, 1, REPEAT('x', 10000) FROM " + numbers(600));
        try (var job = mirror(shop, "")) {
            job.sync();
            shop.execute("UPDATE parent SET id = 2");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aTableWhoseLoadHeldMergesOffMergesAfterwards() {
        var shop = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t SELECT n FROM " + numbers(20_000));
        try (var job = Rig.tarn().replicate(shop, toOutside("'mirror': {'batch_size': 1}"))) {
            job.sync();
            var parts = "SELECT table, rows FROM system.parts WHERE active AND database = '%s'".formatted(database);
            var store = outside.query(parts).getFirst().getFirst();
            outside.execute("OPTIMIZE TABLE %s.%s FINAL".formatted(database, store));
            assertThat(outside.query(parts)).containsExactly(List.of(store, "20000"));
        }
    }

    @Test
    void aSlowSnapshotOutlastsTheInsertThatItStreamsTo() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE notes (id INT PRIMARY KEY, pad TEXT)",
                        "INSERT INTO notes SELECT n, REPEAT('x', 10000) FROM " + numbers(1500));
        try (var job = mirror(shop, "'snapshot_rows_per_second': 200")) {
            job.sync();
            var totals = "SELECT COUNT(*), SUM(id), SUM(LENGTH(pad)) FROM %s";
            assertThat(Jobs.query(job, "notes", totals)).isEqualTo(shop.query(totals.formatted("notes")));
        }
    }

    private static Job mirror(SourceDatabase source, String more) {
        return Rig.tarn().replicate(source, options(more));
    }

    /** @param more fields in JSON, with single quotes */
    private static Map<String, Object> options(String more) {
        var options = new HashMap<String, Object>(Map.of("destination", "clickhouse"));
        options.putAll(fields(more));
        return options;
    }

    private Map<String, Object> toOutside(String more) {
        api.put("connections", database, outside.connectionDefinition());
        var options = new HashMap<String, Object>(Map.of("destination", database, "namespace", database));
        options.putAll(fields(more));
        return options;
    }

    private static Map<String, JsonNode> fields(String json) {
        return Json.read("{" + json.replace('\'', '"') + "}", JsonNode.class)
                .propertyStream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private Stream<String> idsOutside() {
        return outside.query("SELECT id FROM %s.orders ORDER BY id".formatted(database)).stream()
                .map(List::getFirst);
    }

    private List<String> tablesOutside() {
        return outside.query("SELECT name FROM system.tables WHERE database = '%s'".formatted(database)).stream()
                .map(List::getFirst)
                .toList();
    }
}
