package io.tarn.e2e.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.Spark;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Spark, with the settings of docs/engines.md. */
final class SparkTest {
    private static Spark spark;

    @BeforeAll
    static void start() {
        var client = NamedClient.create(Rig.tarn(), List.of("*"), List.of("spark"));
        spark = new Spark(client.oauthProperties());
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    @Test
    void createsWritesEvolvesAndReadsTablesAndViewsAsANamedClient() {
        spark.sql(
                "CREATE NAMESPACE spark",
                "CREATE TABLE spark.t USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read') AS SELECT 1 AS id, 'a' AS v",
                "ALTER TABLE spark.t ALTER COLUMN id TYPE bigint",
                "ALTER TABLE spark.t RENAME COLUMN v TO name",
                "ALTER TABLE spark.t ADD COLUMN n int",
                "ALTER TABLE spark.t ADD PARTITION FIELD bucket(2, id)",
                """
                MERGE INTO spark.t USING (SELECT * FROM VALUES (1, 'z', 10), (2, 'b', 20) AS given (id, name, n)) s ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
                "ALTER TABLE spark.t RENAME TO spark.people",
                "CREATE VIEW spark.v AS SELECT 1 AS one",
                "CREATE OR REPLACE VIEW spark.v AS SELECT id, name, n FROM spark.people");

        assertThat(spark.sql("SELECT * FROM spark.v ORDER BY id"))
                .containsExactly(List.of("1", "z", "10"), List.of("2", "b", "20"));
        assertThat(spark.sql("SHOW TABLES IN spark")).map(row -> row.get(1)).containsExactly("people");
        spark.sql("DROP VIEW spark.v", "DROP TABLE spark.people PURGE", "DROP NAMESPACE spark");
    }

    @Test
    void readsAJobsTableWithItsDeletes() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        try (var job = Rig.tarn().replicate(shop)) {
            job.sync();
            shop.execute("UPDATE t SET v = 'z' WHERE id = 1; DELETE FROM t WHERE id = 2");
            job.sync();

            assertThat(spark.sql("SELECT id, v FROM %s ORDER BY id".formatted(job.lakeTable("t"))))
                    .containsExactly(List.of("1", "z"), List.of("3", "c"));
        }
    }
}
