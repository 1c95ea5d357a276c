package io.tarn.e2e.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.service.WarehouseSettings.Encryption;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.util.Random;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WarehouseTest {
    private static final byte[] CONTENT = "some bytes".getBytes(UTF_8);

    @Test
    void aLocalFolderHoldsFilesUnderAnyName() throws IOException {
        try (var warehouse =
                Warehouse.open(WarehouseSettings.local(Rig.newFolder("lake").resolve("a b%20c")))) {
            assertHoldsFiles(warehouse);
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE,,", "S3,,AES256", "KMS,test-key,aws:kms"})
    void aMissingBucketIsCreatedAndItsFilesEncryptedAsAsked(Encryption encryption, String key, String expected)
            throws IOException {
        var bucket = Rig.newName("bucket");
        try (var warehouse = Warehouse.open(onMinio(bucket, Rig.minio().secretKey(), encryption, key))) {
            assertHoldsFiles(warehouse);
            write(warehouse, warehouse.location() + "/probe");

            var head = ((S3FileIO) warehouse.io())
                    .client()
                    .headObject(request -> request.bucket(bucket).key("lake/probe"));
            assertThat(head.serverSideEncryptionAsString()).isEqualTo(expected);
        }
    }

    @Test
    void aFileTooLargeToSendFromMemoryArrivesWhole() throws IOException {
        var content = new byte[9 << 20];
        new Random(1).nextBytes(content);
        try (var warehouse =
                Warehouse.open(onMinio(Rig.newName("bucket"), Rig.minio().secretKey(), Encryption.NONE, null))) {
            var file = warehouse.io().newOutputFile(warehouse.location() + "/large");
            try (var out = file.create()) {
                out.write(content, 0, 1000);
                out.write(content, 1000, content.length - 1000);
            }
            try (var in = file.toInputFile().newStream()) {
                assertThat(in.readAllBytes()).isEqualTo(content);
            }
        }
    }

    @Test
    void aWrongKeyNamesTheBucketButNotTheKey() {
        assertThatThrownBy(() -> Warehouse.open(onMinio("locked", "not-the-key", Encryption.NONE, null)))
                .hasMessageContaining("STORAGE_ERROR: the bucket 'locked'")
                .hasMessageNotContaining("not-the-key");
    }

    private static WarehouseSettings onMinio(String bucket, String secretKey, Encryption encryption, String kmsKey) {
        return new WarehouseSettings(
                "s3://" + bucket + "/lake",
                URI.create(Rig.minio().endpoint()),
                null,
                new Secret(EmbeddedMinio.ACCESS_KEY),
                new Secret(secretKey),
                encryption,
                kmsKey);
    }

    private static void assertHoldsFiles(Warehouse warehouse) throws IOException {
        var table = warehouse.newTableLocation(new TableName("shop", "orders"));
        var file = table + "/data/city=New York/1.parquet";
        var neighbour = table + "2/1.parquet";
        write(warehouse, file);
        write(warehouse, neighbour);

        try (var in = warehouse.io().newInputFile(file).newStream()) {
            assertThat(in.readAllBytes()).isEqualTo(CONTENT);
        }
        assertThat(warehouse.list(table)).extracting(FileInfo::location).containsExactly(file);
        warehouse.deletePrefix(table);
        assertThat(warehouse.list(warehouse.location()))
                .extracting(FileInfo::location)
                .containsExactly(neighbour);
    }

    private static void write(Warehouse warehouse, String location) throws IOException {
        try (var out = warehouse.io().newOutputFile(location).create()) {
            out.write(CONTENT);
        }
    }
}
