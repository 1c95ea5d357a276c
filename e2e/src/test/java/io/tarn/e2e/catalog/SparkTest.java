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
        spark = Spark.against(Rig.tarn());
    }

    @AfterAll
    static void stop() {
        spark.close();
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
