package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ClientCommandsTest {
    private final TarnProcess tarn = Rig.tarn();

    @Test
    void jobIsAppliedQueriedVerifiedAndRepairedFromTheCommandLine() throws IOException {
        SourceDatabase shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE towns (id INT PRIMARY KEY, name TEXT); INSERT INTO towns VALUES (1, 'Oslo'), (2, NULL)");
        Path file = Files.writeString(Rig.newFolder("apply").resolve("shop.yaml"), """
                jobs:
                  by_hand: {source: by_hand, database: %s, paused: false}
                connections:
                  by_hand: {type: mysql, host: 127.0.0.1, port: %d, user: %s, password: %s}
                """.formatted(
                        shop.name(), shop.server().port(), Mysql.USER, Mysql.PASSWORD));

        assertThat(tarn.run("apply", file.toString()).succeeded().lines())
                .containsExactly("Applied connections/by_hand", "Applied jobs/by_hand");
        try (Job job = new Job(tarn, "by_hand", shop)) {
            assertThat(tarn.run("sync", job.name()).succeeded()).contains(job.lakeTable("towns"));
            assertThat(tarn.run(
                                    "sql",
                                    "-- towns\nSELECT id, name, 'ø' AS o FROM " + job.lakeTable("towns")
                                            + " ORDER BY id")
                            .succeeded()
                            .lines())
                    .containsExactly("id  name  o", "1   Oslo  ø", "2   NULL  ø");
            tarn.run("pause", job.name()).succeeded();
            assertThat(tarn.run("status").succeeded()).containsPattern("by_hand +paused");
            tarn.run("resume", job.name()).succeeded();

            shop.execute("SET sql_log_bin = 0; UPDATE towns SET name = 'Lyon' WHERE id = 2");
            Commands.Outcome different = tarn.run("verify", job.name());
            assertThat(different.status()).isEqualTo(1);
            assertThat(different.output()).containsPattern("towns +changed +\\{\"id\":\"2\"}");
            assertThat(tarn.run("verify", job.name(), "--repair").output()).contains("has been repaired");
            assertThat(tarn.run("verify", job.name()).succeeded()).contains("The lake equals the source.");

            int reloads = job.status().tables().get("towns").reloads();
            tarn.run("reload", job.name(), "towns").succeeded();
            assertThat(job.assertLakeEqualsMysql().tables().get("towns").reloads())
                    .isEqualTo(reloads + 1);
        }
    }

    @Test
    void refusalIsPrintedWithoutAStackTrace() {
        Commands.Outcome outcome = tarn.run("sync", "no such/job");

        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.output())
                .startsWith("tarn: ")
                .contains("no such/job")
                .hasLineCount(1);
    }
}
