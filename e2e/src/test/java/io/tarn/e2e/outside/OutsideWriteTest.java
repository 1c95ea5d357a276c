package io.tarn.e2e.outside;

import static io.tarn.e2e.outside.OutsideReadTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.job.JobStatus;
import io.tarn.common.job.JobStatus.Atomicity;
import io.tarn.common.problem.ErrorCode;
import io.tarn.e2e.rig.ChildServer;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs whose destination is someone else's catalog. */
class OutsideWriteTest {
    private static final String TWO_TABLES = """
            CREATE TABLE a (id INT PRIMARY KEY, name VARCHAR(20));
            CREATE TABLE b LIKE a;
            INSERT INTO a VALUES (1, 'one'), (2, 'two');
            INSERT INTO b VALUES (3, 'three'), (4, 'four')""";

    private static Partner partner;
    private static ChildServer hive;
    private static ChildServer moto;
    private static TarnProcess tarn;

    @BeforeAll
    static void start() throws IOException {
        partner = new Partner();
        hive = ChildServer.hiveMetastore();
        moto = ChildServer.moto();
        tarn = Rig.newTarn()
                .with(Rig.minio().warehouseSettings(Rig.newName("own")))
                .with(Map.of("TARN_S3_VENDING_ROLE", "arn:aws:iam::000000000000:role/lake"))
                .withJavaOptions(ChildServer.hiveLibrariesOption())
                .start();
        var api = tarn.api();
        api.put("connections", "jdbc", partner.definition(Map.of()));
        api.put("connections", "storage", partner.onS3(Map.of("catalog", "storage")));
        api.put(
                "connections",
                "glue",
                partner.onS3(Map.of("catalog", "glue", "uri", "http://" + moto.address(), "region", "eu-west-1")));
        api.put(
                "connections",
                "hive",
                Map.of(
                        "type",
                        "iceberg",
                        "catalog",
                        "hive",
                        "uri",
                        "thrift://" + hive.address(),
                        "warehouse",
                        Rig.newFolder("hive").toString()));
        api.put(
                "connections",
                "rest",
                Map.of(
                        "type",
                        "iceberg",
                        "catalog",
                        "rest",
                        "uri",
                        Rig.tarn().catalogUrl(),
                        "token",
                        Rig.tarn().token(),
                        "warehouse",
                        Rig.tarn().home().resolve("warehouse").toString()));
    }

    @AfterAll
    static void stop() {
        tarn.close();
        moto.close();
        hive.close();
        partner.close();
    }

    @ParameterizedTest
    @CsvSource({"rest, ON", "jdbc, OFF", "hive, OFF", "glue, OFF"})
    void aJobKeepsAnExactCopyThroughChangesOfRowsColumnsAndNames(String destination, Atomicity atomicity) {
        var shop = Rig.mysql().newDatabase(TWO_TABLES + """
                ; CREATE TABLE Orders (id INT PRIMARY KEY, status VARCHAR(10), note TEXT, placed DATE);
                INSERT INTO Orders VALUES (1, 'new', 'x', '2026-01-01'), (2, 'paid', 'y', '2026-02-01')""");
        var options = Map.of(
                "destination", destination, "tables", Map.of("Orders", Map.of("partition", "/{status, identity}")));
        try (var job = tarn.replicate(shop, options)) {
            assertThat(assertExact(job, destination).crossTableAtomicity()).isEqualTo(atomicity);
            shop.execute(
                    "UPDATE a SET name = 'uno' WHERE id = 1",
                    "DELETE FROM b WHERE id = 3",
                    "UPDATE Orders SET status = 'sent'");
            assertExact(job, destination);
            job.pause();
            shop.execute(
                    "RENAME TABLE a TO swap, b TO a, swap TO b",
                    "ALTER TABLE Orders DROP COLUMN note, ADD COLUMN total INT FIRST",
                    "INSERT INTO Orders VALUES (9, 3, 'new', '2026-03-01')",
                    "CREATE TABLE late (gone INT, id INT PRIMARY KEY)",
                    "ALTER TABLE late DROP COLUMN gone, ADD COLUMN first INT FIRST",
                    "INSERT INTO late VALUES (1, 2)");
            job.resume();
            assertThat(assertExact(job, destination).tables().values()).allMatch(table -> table.reloads() == 0);
            tarn.api().reload(job.name(), "a");
            assertThat(assertExact(job, destination).tables().get("a").reloads())
                    .isOne();
            assertThat(tarn.api().verify(job.name(), false).equal()).isTrue();
            assertThat(tarn.api()
                            .sql("SHOW TABLES FROM %s.%s".formatted(destination, namespace(job)))
                            .rows())
                    .hasSize(4);
            assertThat(tarn.api().sql("SHOW TABLES FROM lake." + namespace(job)).rows())
                    .isEmpty();
        }
    }

    @Test
    void eachTableGetsEveryChangeOnceThroughKills() throws Exception {
        var shop = Rig.mysql().newDatabase("CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TABLE c (n INT)");
        var moments = new Random(Long.getLong("seed", 1));
        try (var job = tarn.replicate(shop, Map.of("destination", "jdbc", "commit_interval", "1s"))) {
            job.sync();
            // Without keys, a change that came twice would show as a second row.
            for (String table : List.of("a", "b", "c")) {
                hold(job, table);
                for (int round = 0; round < 20; round++) {
                    int n = moments.nextInt(10);
                    shop.execute(
                            "BEGIN",
                            "INSERT INTO a VALUES (%d)".formatted(n),
                            "INSERT INTO b VALUES (%d), (%1$d)".formatted(n),
                            "INSERT INTO c VALUES (%d), (%1$d)".formatted(n),
                            "DELETE FROM c WHERE n = %d LIMIT 1".formatted(n),
                            "COMMIT");
                }
                await().until(() -> job.status().error() != null);
                assertThat(tarn.api()
                                .sql("SELECT (SELECT count() FROM jdbc.%1$s.a) * 2 = (SELECT count() FROM jdbc.%1$s.b)"
                                        .formatted(namespace(job)))
                                .text())
                        .as("Tarn's SQL sees whole transactions while a commit is half delivered")
                        .containsExactly(List.of("1"));
                tarn.kill();
                release();
                tarn.start();
                assertThat(assertExact(job, "jdbc").tables().values()).allMatch(copy -> copy.reloads() == 0);
            }
            assertThat(Partner.read(table(job, "b"))).hasSize(120);
            assertThat(events(job)).doesNotContain("made again");
        }
    }

    @Test
    void aCommitThatWasCutShortPassesOverAnotherEnginesCompaction() throws Exception {
        var shop = Rig.mysql().newDatabase(TWO_TABLES);
        try (var job = tarn.replicate(shop, Map.of("destination", "jdbc"))) {
            var uuid = cutShortAtB(job).uuid();
            Partner.compact(table(job, "b"));
            job.resume();
            assertExact(job, "jdbc");
            shop.execute("DELETE FROM b WHERE id = 3", "UPDATE b SET name = 'vier' WHERE id = 4");
            assertExact(job, "jdbc");

            assertThat(Partner.read(table(job, "b"))).hasSize(1);
            assertThat(table(job, "b").uuid()).isEqualTo(uuid);
        }
    }

    @Test
    void aTableThatCannotTakeItsPartOfACommitIsMadeAgain() throws Exception {
        try (var job = tarn.replicate(Rig.mysql().newDatabase(TWO_TABLES), Map.of("destination", "jdbc"))) {
            var old = cutShortAtB(job);
            Partner.append(old, 99, "not from MySQL");
            job.resume();
            assertExact(job, "jdbc");

            assertThat(events(job)).contains("made again");
            assertThat(Partner.onDisk(old.location())).doesNotExist();
        }
    }

    @Test
    void aJobGoesOnAfterAnotherEnginesCompactionAndCompactsByItself() throws IOException {
        var shop = Rig.mysql().newDatabase(TWO_TABLES);
        try (var job = tarn.replicate(shop, Map.of("destination", "jdbc", "commit_interval", "1s"))) {
            job.sync();
            Partner.compact(table(job, "a"));
            var id = new AtomicInteger(10);
            await().until(() -> {
                shop.execute(
                        "INSERT INTO a VALUES (%d, 'more')".formatted(id.incrementAndGet()), "UPDATE a SET name = id");
                shop.execute("INSERT INTO b VALUES (%d, 'more')".formatted(id.get()));
                job.sync();
                return table(job, "b").currentSnapshot().operation().equals("replace");
            });
            assertThat(assertExact(job, "jdbc").tables().values()).allMatch(table -> table.reloads() == 0);
        }
    }

    @Test
    void oldSnapshotsExpire() throws IOException {
        var shop = Rig.mysql().newDatabase("CREATE TABLE a (id INT PRIMARY KEY, n INT); INSERT INTO a VALUES (1, 0)");
        try (var job = tarn.replicate(shop, Map.of("destination", "jdbc"))) {
            await().atMost(Duration.ofMinutes(4))
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        shop.execute("UPDATE a SET n = n + 1");
                        job.sync();
                        return table(job, "a").properties().containsKey("tarn.expired-at");
                    });
            shop.execute("INSERT INTO a VALUES (2, 0)");

            assertThat(assertExact(job, "jdbc").tables().get("a").reloads()).isZero();
            var table = table(job, "a");
            assertThat(table.snapshots())
                    .hasSizeLessThan((int) table.currentSnapshot().sequenceNumber());
            assertThat(Partner.read(table)).hasSize(2);
        }
    }

    @Test
    void aChangeOfPartitionsThatTheProtocolCannotCarryMakesTheTableAgain() {
        var shop = Rig.mysql().newDatabase(TWO_TABLES);
        var options = Map.of("destination", "jdbc", "tables", Map.of("a", Map.of("partition", "/{id, bucket[2]}")));
        try (var job = tarn.replicate(shop, options)) {
            job.sync();
            shop.execute("ALTER TABLE a ADD COLUMN id_bucket_2 INT", "INSERT INTO a VALUES (5, 'five', 5)");
            await().ignoreExceptions().untilAsserted(() -> assertExact(job, "jdbc"));
        }
    }

    @Test
    void aJobReplacesOnlyWhatItsNamesakeLeft() throws IOException {
        var shop = Rig.mysql().newDatabase(TWO_TABLES);
        try (var job = tarn.replicate(shop, Map.of("destination", "jdbc"))) {
            job.sync();
            var left = table(job, "a").location();
            var theirs = partner.people(namespace(job) + ".theirs");
            Partner.append(theirs, 1, "Ada");
            tarn.api().delete("jobs", job.name());
            assertRefused(
                    ErrorCode.CONFLICT, "jdbc." + namespace(job), () -> job.define(Map.of("destination", "jdbc")));
            job.define(Map.of("destination", "jdbc", "existing", "replace"));
            assertExact(job, "jdbc");

            assertThat(Partner.onDisk(left)).doesNotExist();
            assertThat(Partner.read(theirs)).hasSize(1);
            assertRefused(ErrorCode.IN_USE, job.name(), () -> tarn.api().delete("connections", "jdbc"));
        }
    }

    @Test
    void aDestinationThatIsNotSafeIsRefused() {
        var shop = Rig.mysql().newDatabase(TWO_TABLES);
        partner.people("taken.a");
        tarn.api().put("connections", "keyless", partner.definition(Map.of("secret_key", "wrong-key")));

        assertRefused(
                ErrorCode.UNSAFE_DESTINATION,
                "atomically",
                () -> tarn.replicate(shop, Map.of("destination", "storage")));
        assertRefused(
                ErrorCode.CATALOG_UNREACHABLE,
                "cannot write",
                () -> tarn.replicate(shop, Map.of("destination", "keyless")));
        assertRefused(
                ErrorCode.TABLE_NOT_OWNED,
                "jdbc.taken.a",
                () -> tarn.replicate(shop, Map.of("destination", "jdbc", "namespace", "taken")));
    }

    @Test
    void anotherTarnReadsThisLakeWithAClientsLoginAndVendedKeys() {
        try (var job = tarn.replicate(Rig.mysql().newDatabase(TWO_TABLES))) {
            assertThat(job.sync().crossTableAtomicity()).isEqualTo(Atomicity.ON);
            var secret = tarn.api()
                    .put("catalog-clients", "reader", Map.of("read", List.of(namespace(job))))
                    .findValue("secret")
                    .asText();
            var reader = Rig.tarn().api();
            Function<String, Object> definition = credential ->
                    Map.of("type", "iceberg", "catalog", "rest", "uri", tarn.catalogUrl(), "credential", credential);
            assertRefused(
                    ErrorCode.CATALOG_UNREACHABLE,
                    "keys",
                    () -> reader.put("connections", "vending", definition.apply("reader:wrong")));
            reader.put("connections", "vending", definition.apply("reader:" + secret));

            assertThat(reader.sql("SELECT sum(id) FROM vending." + job.lakeTable("b"))
                            .text())
                    .containsExactly(List.of("7"));
            reader.delete("connections", "vending");
        }
    }

    @Test
    void withoutAWarehouseTablesGoWhereARestCatalogProposes() {
        var connection = partner.onS3(Map.of("catalog", "rest", "uri", tarn.catalogUrl(), "token", tarn.token()));
        connection.remove("warehouse");
        Rig.tarn().api().put("connections", "proposing", connection);
        try (var job = Rig.tarn().replicate(Rig.mysql().newDatabase(TWO_TABLES), Map.of("destination", "proposing"))) {
            assertExact(job, "proposing");
        }
        Rig.tarn().api().delete("connections", "proposing");
    }

    /** Leaves the job paused, with a commit that {@code a} has and {@code b} lacks. */
    private static Table cutShortAtB(Job job) throws SQLException {
        job.sync();
        hold(job, "b");
        job.source()
                .execute(
                        "BEGIN",
                        "UPDATE a SET name = 'changed'",
                        "UPDATE b SET name = 'changed' WHERE id = 3",
                        "COMMIT");
        await().until(() -> job.status().error() != null);
        job.pause();
        release();
        return table(job, "b");
    }

    /** Makes the catalog's database turn down the commits to one table. */
    private static void hold(Job job, String table) throws SQLException {
        partner.execute(
                "ALTER TABLE iceberg_tables ADD CONSTRAINT held CHECK ((table_namespace, table_name) != ('%s', '%s')) NOT VALID"
                        .formatted(namespace(job), table));
    }

    @AfterEach
    void leaveNothingHeld() throws SQLException {
        release();
    }

    private static void release() throws SQLException {
        partner.execute("ALTER TABLE iceberg_tables DROP CONSTRAINT IF EXISTS held");
    }

    private static JobStatus assertExact(Job job, String destination) {
        return job.assertEqualsMysqlIn(destination + ".");
    }

    private static String events(Job job) {
        return tarn.api().call("GET", "/jobs/" + job.name() + "/events", null).toString();
    }

    private static Table table(Job job, String name) {
        return partner.table(job.lakeTable(name));
    }

    private static String namespace(Job job) {
        return job.name() + "_" + job.source().name();
    }
}
