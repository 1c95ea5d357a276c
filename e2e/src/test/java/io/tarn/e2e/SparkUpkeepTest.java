package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.query.Http;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.Spark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Spark as the other engine that maintains a job's table, and as the one that needs deletion vectors. */
class SparkUpkeepTest {
    private static final int ROWS = 1000;
    private static Spark spark;

    private final SourceDatabase shop = Rig.mysql()
            .newDatabase(
                    "CREATE TABLE t (id INT PRIMARY KEY, part INT NOT NULL, v INT NOT NULL)",
                    "INSERT INTO t SELECT n, n MOD 2, 0 FROM " + Jobs.numbers(ROWS));

    @BeforeAll
    static void start() {
        spark = Spark.against(Rig.tarn());
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    @Test
    void aRunningJobStaysExactWhileSparkCompactsAndExpiresItsTable() {
        try (Job job = Rig.tarn().replicate(shop, options(2))) {
            change(job, 1);
            assertThat(compactAndExpire(job))
                    .as("data files that Spark rewrote")
                    .isPositive();
            change(job, 2);
            Jobs.assertEqualWithoutReloads(job);

            try (Traffic traffic = new Traffic(shop, 1, SparkUpkeepTest::transaction)) {
                traffic.awaitCommits(50);
                job.sync();
                compactAndExpire(job);
                traffic.awaitCommits(50);
            }

            Jobs.assertEqualWithoutReloads(job);
            assertSparkReadsMysqlsRows(job);
        }
    }

    @Test
    void format3HasDeletionVectorsThatSparkAndPyIcebergReadAndSparkMayRewrite() {
        try (Job job = Rig.tarn().replicate(shop, options(3))) {
            change(job, 1);
            change(job, 2);

            assertThat(spark.sql("SELECT DISTINCT file_format FROM %s.delete_files".formatted(job.lakeTable("t"))))
                    .containsExactly(List.of("PUFFIN"));
            assertSparkReadsMysqlsRows(job);
            assertThat(Commands.run(Python.against(Rig.tarn(), "-c", """
                    import os, sys
                    from pyiceberg.catalog.rest import RestCatalog
                    catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                    print(sum(catalog.load_table(sys.argv[1]).scan().to_arrow()["v"].to_pylist()))""", job.lakeTable("t")))
                            .succeeded()
                            .strip())
                    .isEqualTo(shop.query("SELECT sum(v) FROM t").getFirst().getFirst());

            assertThat(compactAndExpire(job)).isPositive();
            change(job, 3);
            assertSparkReadsMysqlsRows(job);
            assertThat(Rig.tarn().api().verify(job.name(), false).equal()).isTrue();
        }
    }

    @Test
    void format3IsRefusedWhereClickHouseCouldNotReadIt() {
        var api = Rig.tarn().api();
        try (Job job = Rig.tarn().replicate(shop, options(2))) {
            change(job, 1);
            assertThatThrownBy(() -> job.define(options(3))).hasMessageContaining("format_version");
            api.delete("jobs", job.name());
            var upgrade = new HashMap<>(options(3));
            upgrade.put("existing", "resume");
            job.define(upgrade);
            Jobs.assertEqualWithoutReloads(job);
            assertThat(job.describe("t").formatVersion()).isEqualTo(3);
            var all = "SELECT * FROM " + job.lakeTable("t");
            assertThatThrownBy(() -> api.put(
                            "layers", job.name(), Map.of("kind", "silver", "table", job.name() + ".copy", "sql", all)))
                    .hasMessageContaining("format_version 3");

            change(job, 2);

            assertSparkReadsMysqlsRows(job);
            assertThatThrownBy(() -> api.sql(all))
                    .hasMessageContaining("has deletion vectors, which ClickHouse cannot read");
            assertThat(new Http(Rig.tarn()).asBiTool("SELECT sum(v) FROM " + job.lakeTable("t")))
                    .as("ClickHouse's own answer; the refusals can go when it has rows")
                    .contains("Position deletes are supported only for parquet format");
            job.maintain("t", "compact");
            Jobs.assertEqualWithoutReloads(job);
        }
    }

    private static Map<String, Object> options(int format) {
        return Map.of(
                "format_version",
                format,
                "commit_interval",
                "1s",
                "tables",
                Map.of("t", Map.of("partition", "/{part, identity}")));
    }

    /** Too few rows for Tarn's own compaction. */
    private void change(Job job, int round) {
        job.sync();
        shop.execute(
                "UPDATE t SET v = v + 1, part = 1 - part WHERE id MOD 101 = %d; DELETE FROM t WHERE id MOD 203 = %1$d + 10"
                        .formatted(round));
        job.sync();
    }

    /** A rewrite that loses to the job's commits is given up, as partial progress allows. */
    private static int compactAndExpire(Job job) {
        var table = job.lakeTable("t");
        var rewritten = spark.sql(
                "CALL system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true', 'partial-progress.enabled', 'true'))"
                        .formatted(table));
        spark.sql("CALL system.expire_snapshots(table => '%s', older_than => TIMESTAMP '2999-01-01', retain_last => 1)"
                .formatted(table));
        return Integer.parseInt(rewritten.getFirst().getFirst());
    }

    private void assertSparkReadsMysqlsRows(Job job) {
        assertThat(spark.sql("SELECT * FROM %s ORDER BY id".formatted(job.lakeTable("t"))))
                .isEqualTo(shop.query("SELECT * FROM t ORDER BY id"));
    }

    private static List<String> transaction(Random random) {
        return List.of(
                "REPLACE INTO t VALUES (%d, %d, %d)"
                        .formatted(random.nextInt(ROWS), random.nextInt(2), random.nextInt(99)),
                "DELETE FROM t WHERE id = " + random.nextInt(ROWS),
                "DO SLEEP(0.02)");
    }
}
