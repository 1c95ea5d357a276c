package io.tarn.e2e;

import static io.tarn.e2e.Jobs.awaitRows;
import static io.tarn.e2e.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.server.PrivateFiles;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.Spark;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Follows docs/moving.md, from a Tarn on the embedded defaults. */
final class MoveTest {
    /** Only a table that is read again would show it. */
    private static final String UNLOGGED_CHANGE =
            "SET sql_log_bin = 0; UPDATE t SET n = -1 WHERE id = 0; SET sql_log_bin = 1";

    private static final String SILVER = "SELECT id, n + 1 AS m FROM v2.t";

    @Test
    void aLakeMovesToS3AndAnOutsidePostgresWithItsHistoryAndWithoutReadingMysql() throws IOException {
        var shop = tableOf(100);
        var large = tableOf(4000);
        try (var tarn = new TarnProcess(Rig.newFolder("embedded"))
                        .withJavaOptions("-Dtarn.snapshot.chunkRows=100")
                        .start();
                var spark = new Spark(Map.of(
                        "uri", tarn.catalogUrl(),
                        "token", tarn.token(),
                        "header.X-Iceberg-Access-Delegation", "vended-credentials"))) {
            var jobs = List.of(
                    tarn.replicate(
                            shop,
                            Map.of("namespace", "v2", "tables", Map.of("t", Map.of("partition", "/{id, bucket[2]}")))),
                    tarn.replicate(shop, Map.of("namespace", "v3", "format_version", 3)));
            jobs.forEach(Job::sync);
            tarn.api()
                    .put(
                            "layers",
                            "silver",
                            Map.of("kind", "silver", "table", "silver.t", "key", List.of("id"), "sql", SILVER));
            shop.execute("DELETE FROM t WHERE id BETWEEN 10 AND 19; UPDATE t SET n = 1 WHERE id = 20");
            jobs.forEach(Job::sync);
            tarn.api().refresh("silver", false);
            writeWithSpark(spark);
            var unfinished = tarn.replicate(large, Map.of("snapshot_rows_per_second", 1000, "snapshot_threads", 1));
            awaitRows(unfinished, 400);
            unfinished.pause();
            assertThat(move(tarn, Rig.newPostgresDatabase()).output()).contains("another Tarn is running");
            var histories = histories(spark);
            tarn.stop();
            shop.execute(UNLOGGED_CHANGE, "DELETE FROM t WHERE id = 30; INSERT INTO t VALUES (100, 7)");
            large.execute(UNLOGGED_CHANGE);

            assertThat(move(tarn, Rig.newPostgresDatabase()).succeeded())
                    .contains("Copying v2.t", "The lake has moved");
            assertThat(tarn.run("move").output()).contains("already holds");
            PrivateFiles.deleteTree(tarn.home().resolve("warehouse"));
            PrivateFiles.deleteTree(tarn.home().resolve("postgres"));
            tarn.start();

            unfinished.resume();
            unfinished.sync();
            jobs.forEach(Job::sync);
            tarn.api().refresh("silver", false);
            assertThat(histories(spark)).containsAll(histories);
            for (var table : List.of("v2.t", "v3.t")) {
                assertThat(spark.sql("SELECT count(*), sum(n) FROM " + table)).containsExactly(List.of("90", "8"));
            }
            assertThat(tarn.api().sql("SELECT count(), sum(m) FROM silver.t").text())
                    .containsExactly(List.of("90", "98"));
            assertThat(Jobs.query(unfinished, "t", "SELECT count(), sum(n) FROM %s"))
                    .containsExactly(List.of("4000", "0"));
            spark.sql("INSERT INTO spark.t VALUES (5)");
            assertThat(spark.sql("SELECT * FROM spark.v ORDER BY id"))
                    .containsExactly(List.of("2"), List.of("4"), List.of("5"));
            assertThat(spark.sql("SELECT count(*) FROM spark.t VERSION AS OF 'whole'"))
                    .containsExactly(List.of("4"));
        }
    }

    /** Its one delete file names two data files. */
    private static void writeWithSpark(Spark spark) {
        spark.sql(
                "CREATE NAMESPACE spark",
                "CREATE TABLE spark.t (id int) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition')",
                "INSERT INTO spark.t VALUES (1), (2)",
                "INSERT INTO spark.t VALUES (3), (4)",
                "ALTER TABLE spark.t CREATE TAG whole",
                "DELETE FROM spark.t WHERE id % 2 = 1",
                "CREATE VIEW spark.v AS SELECT * FROM spark.t");
        assertThat(spark.sql("SELECT record_count FROM spark.t.delete_files")).containsExactly(List.of("2"));
    }

    /** Each snapshot's id with the rows that it has. */
    private static List<String> histories(Spark spark) {
        return Stream.of("v2.t", "v3.t")
                .flatMap(table -> spark.sql("SELECT snapshot_id FROM " + table + ".snapshots").stream()
                        .map(id -> "SELECT count(*), sum(id + n) FROM %s VERSION AS OF %s"
                                .formatted(table, id.getFirst())))
                .map(query -> query + spark.sql(query))
                .toList();
    }

    private static Commands.Outcome move(TarnProcess tarn, String postgres) {
        return tarn.with(Rig.minio().warehouseSettings("moved"))
                .with(Map.of(
                        "TARN_POSTGRES_URL", postgres, "TARN_S3_VENDING_ROLE", "arn:aws:iam::000000000000:role/lake"))
                .run("move");
    }

    private static SourceDatabase tableOf(int rows) {
        return Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                        "INSERT INTO t SELECT n, 0 FROM " + numbers(rows));
    }
}
