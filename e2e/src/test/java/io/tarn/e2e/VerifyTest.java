package io.tarn.e2e;

import static io.tarn.e2e.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.job.Verification.Difference;
import io.tarn.common.job.Verification.Kind;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code tarn verify} finds what differs, and only that. */
class VerifyTest {
    private static final String TABLES = """
            CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(20)); CREATE TABLE twins (n INT, note VARCHAR(20));
            INSERT INTO t SELECT n, 'row' FROM %1$s; INSERT INTO twins SELECT n DIV 2, 'twin' FROM %1$s""".formatted(numbers(3000));

    @Test
    void unloggedWritesAreNamedAndMendedWhileBothSidesAreWritten() {
        var source = Rig.mysql().newDatabase(TABLES);
        try (var job =
                Rig.tarn().replicate(source, Map.of("commit_interval", "200ms", "snapshot_rows_per_second", 20_000))) {
            var api = job.tarn().api();
            try (var traffic = new Traffic(
                    source,
                    1,
                    random -> List.of(
                            "REPLACE INTO t VALUES (%d, '%d')".formatted(100 + random.nextInt(3000), random.nextInt()),
                            "DELETE FROM t WHERE id = " + (100 + random.nextInt(3000)),
                            "INSERT INTO twins VALUES (%d, 'twin')".formatted(100 + random.nextInt(1500)),
                            "DO SLEEP(0.002)"))) {
                traffic.awaitCommits(50);
                assertThat(api.verify(job.name(), false).equal())
                        .as("no false alarm")
                        .isTrue();

                source.execute(
                        "SET sql_log_bin = 0; DELETE FROM t WHERE id = 1; UPDATE t SET note = NULL WHERE id = 2; INSERT INTO t VALUES (-3, 'new'); INSERT INTO twins VALUES (4, 'twin')");
                var found = api.verify(job.name(), true);
                assertThat(found.equal()).isFalse();
                assertThat(found.tables().get("t").differences())
                        .containsExactlyInAnyOrder(
                                key(Kind.EXTRA, "1"), key(Kind.CHANGED, "2"), key(Kind.MISSING, "-3"));
                assertThat(found.tables().get("twins").differences())
                        .containsExactly(new Difference(Kind.MISSING, Map.of("n", "4", "note", "twin")));
                assertThat(api.verify(job.name(), false).equal()).isTrue();
            }
            Jobs.assertEqualWithoutReloads(job);
        }
    }

    @Test
    void damageByAnotherEngineIsFoundAndMended() {
        var source = Rig.mysql().newDatabase(TABLES);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            Commands.run(Python.against(job.tarn(), "-c", """
                    import os, sys, pyarrow
                    from pyiceberg.catalog.rest import RestCatalog
                    table = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"]).load_table(sys.argv[1])
                    table.delete("id = 7")
                    table.append(pyarrow.Table.from_pylist([{"id": 8, "note": "row"}], schema=table.schema().as_arrow()))
                    """, job.lakeTable("t")))
                    .succeeded();

            assertThat(job.tarn()
                            .api()
                            .verify(job.name(), true)
                            .tables()
                            .get("t")
                            .differences())
                    .containsExactlyInAnyOrder(key(Kind.MISSING, "7"), key(Kind.EXTRA, "8"));
            Jobs.assertEqualWithoutReloads(job);
        }
    }

    @Test
    void unloggedDdlIsFoundAndMended() {
        var source = Rig.mysql().newDatabase(TABLES);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute(
                    "SET sql_log_bin = 0; ALTER TABLE t ADD extra INT DEFAULT 1; CREATE TABLE fresh (id INT PRIMARY KEY); DROP TABLE twins");

            var found = job.tarn().api().verify(job.name(), true);

            assertThat(found.equal()).isFalse();
            assertThat(found.tables())
                    .containsOnlyKeys("t", "fresh", "twins")
                    .allSatisfy((_, table) -> assertThat(table.problem()).isNotNull());
            job.assertLakeEqualsMysql();
            assertThat(job.tarn().api().verify(job.name(), false).equal()).isTrue();
        }
    }

    private static Difference key(Kind kind, String id) {
        return new Difference(kind, Map.of("id", id));
    }
}
