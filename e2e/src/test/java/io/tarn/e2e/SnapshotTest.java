package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.awaitRows;
import static io.tarn.e2e.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Loads in many small chunks. */
class SnapshotTest {
    private static TarnProcess tarn;

    @BeforeAll
    static void start() {
        tarn = Rig.newTarn().withJavaOptions("-Dtarn.snapshot.chunkRows=100").start();
    }

    @AfterAll
    static void stop() {
        tarn.close();
    }

    @Test
    void everyKindOfKeyIsCutIntoEvenChunks() {
        var keys = Map.of(
                "sparse", List.of("k BIGINT UNSIGNED PRIMARY KEY", "IF(n < 900, n, 18446744073709550000 + n)"),
                "words",
                        List.of(
                                "k VARCHAR(20) COLLATE utf8mb4_unicode_ci PRIMARY KEY",
                                "CONCAT(ELT(1 + n MOD 5, 'a', 'B', 'é', '''', '\\\\'), n)"),
                "latin",
                        List.of(
                                "k CHAR(9) CHARACTER SET latin1 NOT NULL UNIQUE",
                                "CONCAT(ELT(1 + n MOD 3, 'Ü', 'y', 'Z'), n)"),
                "bytes", List.of("k BINARY(16) PRIMARY KEY", "UNHEX(LEFT(SHA2(n, 256), 32))"),
                "money", List.of("k DECIMAL(30,10) PRIMARY KEY", "10000000000000000000 + n * 0.0000000001"),
                "moments", List.of("k TIMESTAMP(6) PRIMARY KEY", "FROM_UNIXTIME(1700000000 + n * 0.000003)"),
                "pairs", List.of("a INT, b VARCHAR(9), PRIMARY KEY (a, b)", "n DIV 950, n"));
        var source = Rig.mysql().newDatabase();
        keys.forEach((table, key) -> source.execute("CREATE TABLE %s (%s); INSERT INTO %1$s SELECT %s FROM %s"
                .formatted(table, key.getFirst(), key.getLast(), numbers(1000))));
        try (var job = tarn.replicate(source, Map.of("commit_interval", "1h"))) {
            assertEqualWithoutReloads(job);
            var filesOfEachTable = Python.against(tarn, "-c", """
                    import os, sys
                    from pyiceberg.catalog.rest import RestCatalog
                    catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                    for table in map(catalog.load_table, sys.argv[1:]):
                        first = table.scan(snapshot_id=table.snapshots()[0].snapshot_id)
                        print(sorted(task.file.record_count for task in first.plan_files()))
                    """);
            keys.keySet().forEach(table -> filesOfEachTable.command().add(job.lakeTable(table)));
            assertThat(Commands.run(filesOfEachTable).succeeded().lines())
                    .hasSize(keys.size())
                    .containsOnly(Collections.nCopies(10, 100).toString());
        }
    }

    @Test
    void aPausedSnapshotGoesOnWhereItStopped() {
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                        "INSERT INTO t SELECT n, 0 FROM " + numbers(2000));
        try (var job = tarn.replicate(source, Map.of("snapshot_rows_per_second", 100, "snapshot_threads", 1))) {
            awaitRows(job, 400);
            job.pause();
            // Only a chunk that is read again would see this.
            source.execute(
                    "SET sql_log_bin = 0; UPDATE t SET n = -1 WHERE id IN (0, 1999); SET sql_log_bin = 1; UPDATE t SET n = 5 WHERE id = 1");
            job.define(Map.of("snapshot_threads", 1));
            job.resume();
            job.sync();
            assertThat(Jobs.query(job, "t", "SELECT id, n FROM %s WHERE n != 0 ORDER BY id"))
                    .containsExactly(List.of("1", "5"), List.of("1999", "-1"));
        }
    }

    @Test
    void ddlDuringASnapshotEndsExact() {
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE u LIKE t; CREATE TABLE v LIKE t",
                        "INSERT INTO t SELECT n, 1, 2 FROM %s; INSERT INTO u SELECT * FROM t; INSERT INTO v SELECT * FROM t"
                                .formatted(numbers(1000)));
        try (var job = tarn.replicate(source, Map.of("snapshot_rows_per_second", 2000))) {
            awaitRows(job, 200);
            source.execute(
                    "ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a; RENAME TABLE u TO w; DROP TABLE v; DELETE FROM w WHERE id < 5");
            assertEqualWithoutReloads(job);
            assertThat(job.status().tables()).containsOnlyKeys("t", "w");
        }
    }

    @Test
    void aTableWithoutKeyOrTransactionsIsExactWhileItIsWritten() {
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE hits (n INT) ENGINE=MyISAM", "INSERT INTO hits SELECT n FROM " + numbers(1000));
        try (var job = tarn.replicate(source, Map.of("paused", true))) {
            try (var traffic = new Traffic(source, 1, _ -> List.of("INSERT INTO hits VALUES (1)", "DO SLEEP(0.01)"))) {
                traffic.awaitCommits(10);
                job.resume();
                job.sync();
            }
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aUserWhoMustUseTlsIsServedUnlessTheCertificateIsWrong() throws IOException {
        var server = Rig.mysql();
        var source = server.newDatabase(
                "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t SELECT n FROM " + numbers(1000));
        var user = Rig.newName("secure");
        source.execute(
                "CREATE USER %s@localhost IDENTIFIED BY 'pässword' REQUIRE SSL; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %1$s@localhost"
                        .formatted(user));
        var login = new HashMap<>(server.connectionDefinition());
        login.putAll(Map.of("user", user, "password", "pässword"));
        try (var job = tarn.replicate(source, Map.of("paused", true))) {
            for (var refused : Map.of("disabled", "SOURCE_ACCESS_DENIED", "verify_ca", "certificate")
                    .entrySet()) {
                login.put("tls", refused.getKey());
                assertThatThrownBy(() -> tarn.api().put("connections", job.name(), login))
                        .hasMessageContaining(refused.getValue())
                        .hasMessageNotContaining("errorMessage=");
            }
            login.remove("tls");
            tarn.api().put("connections", job.name(), login);
            job.resume();
            assertEqualWithoutReloads(job);

            login.put("tls_ca", server.certificateAuthority());
            tarn.api().put("connections", job.name(), login);
            source.execute("DELETE FROM t WHERE id < 10");
            assertEqualWithoutReloads(job);
            login.put("tls", "verify_identity");
            assertThatThrownBy(() -> tarn.api().put("connections", job.name(), login))
                    .hasMessageContaining("certificate");
        }
    }
}
