package io.tarn.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.server.Ports;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeTest {
    @Test
    void embeddedServersEndWithTarnHoweverItEnds() {
        try (TarnProcess tarn = new TarnProcess(Rig.newFolder("home with spaces")).start()) {
            Commands.Outcome second = tarn.run("serve");
            assertThat(second.status()).isEqualTo(2);
            assertThat(second.output()).contains("another Tarn is running in " + tarn.home());

            List<ProcessHandle> orphans = tarn.process().descendants().toList();
            tarn.kill();
            tarn.start();
            await().until(() -> orphans.stream().noneMatch(ProcessHandle::isAlive));

            List<ProcessHandle> children = tarn.process().descendants().toList();
            assertThat(children)
                    .filteredOn(child -> child.info().command().orElse("").endsWith("/postgres"))
                    .isNotEmpty()
                    .noneMatch(postgres -> postgres.info().user().orElseThrow().equals("root"));
            tarn.stop();
            assertThat(children).noneMatch(ProcessHandle::isAlive);
            assertThat(tarn.log()).doesNotContain("ERROR", tarn.token());
        }
    }

    @ParameterizedTest
    @CsvSource({"s3, S3", "kms, KMS"})
    void outsideServersAreUsedAndAMissingBucketIsMadeAndEncrypted(String encryption, String mark) throws IOException {
        String bucket = Rig.newName("bucket");
        SourceDatabase shop = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        try (TarnProcess tarn = Rig.newTarn()
                .with(Rig.minio().warehouseSettings(bucket))
                .with(Map.of(
                        "TARN_S3_ENCRYPTION",
                        encryption,
                        "TARN_S3_KMS_KEY_ID",
                        encryption.equals("kms") ? "test-key" : ""))
                .start()) {
            Job job = tarn.replicate(shop);
            job.sync();
            shop.execute("UPDATE t SET v = 'c' WHERE id = 1");
            job.assertLakeEqualsMysql();

            assertThat(tarn.process().descendants()).isEmpty();
            assertThat(tarn.log())
                    .doesNotContain(Rig.minio().secretKey(), Rig.postgres().password());
            try (Stream<Path> files = Files.walk(Rig.minio().dataFolder().resolve(bucket))) {
                assertThat(files.filter(file -> file.endsWith("xl.meta")))
                        .as("MinIO's record of each object")
                        .isNotEmpty()
                        .allSatisfy(meta -> assertThat(meta)
                                .content(ISO_8859_1)
                                .containsIgnoringCase("Encryption-" + mark + "-Sealed-Key"));
            }
        }
    }

    @Test
    void clickHouseThatDoesNotAnswerIsReportedAtTheStart() {
        try (TarnProcess tarn = Rig.newTarn()
                .with(Map.of("TARN_CLICKHOUSE_URL", "http://me:hunter2@127.0.0.1:" + Ports.free()))
                .start()) {
            await().untilAsserted(() -> assertThat(tarn.log()).contains("TARN_CLICKHOUSE_URL"));
            assertThat(tarn.log()).doesNotContain("hunter2");
        }
    }

    @Test
    void busyPortIsNamed() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Commands.Outcome outcome = new TarnProcess(Rig.newFolder("busy"))
                    .with(Map.of("TARN_CATALOG_PORT", Integer.toString(busy.getLocalPort())))
                    .run("serve");

            assertThat(outcome.status()).isEqualTo(2);
            assertThat(outcome.output()).contains("port " + busy.getLocalPort(), "TARN_CATALOG_PORT");
        }
    }
}
