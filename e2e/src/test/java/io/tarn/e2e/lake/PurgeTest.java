package io.tarn.e2e.lake;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** Each secret is the highest value of its column, so the bounds in manifests have it too. */
class PurgeTest {
    /** Differs from test to test, since their tables share the folder of key indexes. */
    private final long secretId = ThreadLocalRandom.current().nextLong(1L << 62, Long.MAX_VALUE);

    private final String people = """
            CREATE TABLE people (id BIGINT PRIMARY KEY, town VARCHAR(20), email VARCHAR(40), phone VARCHAR(20), note VARCHAR(20));
            INSERT INTO people VALUES (1, 'Oslo', 'a', 'zz-555-0100', 'zz-dropped'), (2, 'Oslo', 'b', '2', 'n'),
              (3, 'Oslo', 'c', '3', 'n'), (4, 'Oslo', 'd', '4', 'n'), (5, 'Oslo', 'e', '5', 'n'), (6, 'Oslo', 'f', '6', 'n'),
              (7, 'zz-Hideout', 'g', '7', 'n'), (%d, 'Oslo', 'zz-gone@old.org', '8', 'n')""".formatted(secretId);

    private final TarnProcess tarn = Rig.tarn();

    @Test
    void aRunningJobsDeletedRowsAndOverwrittenValuesLeaveEveryFile() throws IOException {
        var source = Rig.mysql().newDatabase(people);
        try (Job job =
                tarn.replicate(source, Map.of("tables", Map.of("people", Map.of("partition", "/{town, identity}"))))) {
            job.sync();
            var secrets = List.of("zz-gone@old.org", "zz-Hideout", "zz-555-0100", StoredBytes.littleEndian(secretId));
            for (String secret : secrets) {
                assertThat(kindsOfFileWith(secret, job)).as(secret).contains("parquet", "avro");
            }
            assertThat(kindsOfFileWith(secrets.getLast(), job)).contains("index");
            var data = folder(job).resolve("data");
            Files.writeString(data.resolve(UUID.randomUUID() + ".parquet"), "left by a crash: zz-gone@old.org");
            var ofAnotherEngine = Files.writeString(data.resolve("00000-0-being-written.parquet"), "");
            source.execute("DELETE FROM people WHERE id >= 7; UPDATE people SET phone = '1' WHERE id = 1");

            var health = job.maintain("people", "purge");

            for (String secret : secrets) {
                assertThat(kindsOfFileWith(secret, job)).as(secret).isEmpty();
            }
            assertThat(health.snapshots()).isOne();
            assertThat(health.lastPurgeAt()).isNotNull();
            assertThat(ofAnotherEngine).exists();
            try (var files = Files.list(folder(job).resolve("metadata"))) {
                assertThat(files.filter(file -> file.toString().endsWith(".json")))
                        .hasSize(1);
            }
            source.execute("UPDATE people SET town = 'Leeds' WHERE id = 2; DELETE FROM people WHERE id = 3");
            assertThat(job.assertLakeEqualsMysql().tables().get("people").reloads())
                    .isZero();
        }
    }

    @Test
    void aPausedJobsTableLosesTheValuesOfColumnsSinceHashedLeftOutOrDropped() throws IOException {
        var source = Rig.mysql().newDatabase(people);
        try (Job job = tarn.replicate(source)) {
            job.sync();
            job.define(Map.of(
                    "tables",
                    Map.of("people", Map.of("hash_columns", List.of("email"), "exclude_columns", List.of("phone")))));
            job.sync();
            source.execute("ALTER TABLE people DROP note");
            job.sync();
            job.pause();
            var secrets = List.of("zz-gone@old.org", "zz-555-0100", "zz-dropped");
            for (String secret : secrets) {
                assertThat(kindsOfFileWith(secret, job)).as(secret).contains("parquet", "avro");
            }

            job.maintain("people", "purge");

            for (String secret : secrets) {
                assertThat(kindsOfFileWith(secret, job)).as(secret).isEmpty();
            }
            job.resume();
            source.execute("DELETE FROM people WHERE id = 2");
            job.sync();
            assertThat(tarn.api().verify(job.name(), false).equal()).isTrue();
            assertThat(tarn.api()
                            .sql("SELECT count(), uniqExact(email) FROM " + job.lakeTable("people"))
                            .text())
                    .containsExactly(List.of("7", "7"));
        }
    }

    private Set<String> kindsOfFileWith(String secret, Job job) throws IOException {
        var index = tarn.home().resolve("index");
        return StoredBytes.filesWith(secret, folder(job), index).stream()
                .map(file -> file.startsWith(index) ? "index" : file.toString().replaceAll(".*\\.", ""))
                .collect(toSet());
    }

    private static Path folder(Job job) {
        return Path.of(URI.create(job.describe("people").location()));
    }
}
