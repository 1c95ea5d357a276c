package io.tarn.e2e.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A Tarn on MinIO, and engines that have no S3 keys of their own. Their settings are those of docs/engines.md. */
final class VendedKeysTest {
    static final Map<String, String> VENDING = Map.of("TARN_S3_VENDING_ROLE", "arn:aws:iam::000000000000:role/lake");

    private static final String[] WANTS_KEYS = {"X-Iceberg-Access-Delegation", "vended-credentials"};
    private static final String BUCKET = Rig.newName("vending");
    private static TarnProcess tarn;

    private final String namespace = Rig.newName("space");
    private final String tables = "/v1/namespaces/" + namespace + "/tables";

    @BeforeAll
    static void start() {
        tarn = Rig.newTarn()
                .with(Rig.minio().warehouseSettings(BUCKET))
                .with(VENDING)
                .start();
        var job = tarn.replicate(
                Rig.mysql()
                        .newDatabase(
                                "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"),
                Map.of("namespace", "shop"));
        job.sync();
        job.source().execute("UPDATE t SET v = 10 WHERE id = 1; DELETE FROM t WHERE id = 2");
        job.sync();
    }

    @AfterAll
    static void stop() {
        tarn.close();
    }

    @Test
    void keysReachOneTableWithTheClientsRight() {
        var writer = NamedClient.create(tarn, List.of(), List.of(namespace)).http();
        var reader = NamedClient.create(tarn, List.of(namespace), List.of()).http();
        writer.send("POST", "/v1/namespaces", Requests.namespace(namespace));
        var folder = "warehouse/" + namespace + "/t";
        var location = "'location': 's3://" + BUCKET + "/" + folder;
        var created = writer.send("POST", tables, Requests.table("t", location + "'"), WANTS_KEYS)
                .json();
        var neighbour = writer.send("POST", tables, Requests.table("t2", location + "2'"))
                .json();
        var neighboursFile = neighbour.get("metadata-location").asText().split("/", 4)[3];

        try (var writing = s3(created.get("config"));
                var reading =
                        s3(reader.send("GET", tables + "/t/credentials").json().at("/storage-credentials/0/config"))) {
            put(writing, folder + "/data/file");
            assertThat(get(reading, folder + "/data/file")).isEqualTo("text");
            assertThat(reading.listObjectsV2(list -> list.bucket(BUCKET).prefix(folder + "/"))
                            .contents())
                    .hasSize(2);

            List<Runnable> refused = List.of(
                    () -> put(reading, folder + "/data/other"),
                    () -> reading.deleteObject(object -> object.bucket(BUCKET).key(folder + "/data/file")),
                    () -> get(writing, neighboursFile),
                    () -> put(writing, folder + "2/data/file"),
                    () -> writing.listObjectsV2(list -> list.bucket(BUCKET).prefix("warehouse/")));
            assertThat(refused)
                    .allSatisfy(access -> assertThatThrownBy(access::run)
                            .isInstanceOfSatisfying(
                                    S3Exception.class,
                                    e -> assertThat(e.statusCode()).isEqualTo(403)));
        }
        assertThat(Instant.ofEpochMilli(
                        created.at("/config/s3.session-token-expires-at-ms").asLong()))
                .isBetween(Instant.now(), Instant.now().plus(Duration.ofMinutes(61)));
    }

    @Test
    void keysComeOnlyOnRequestAndAreNeverTarnsOwn() {
        var admin = new RawHttp(tarn.catalogUrl(), tarn.token());
        var plain = admin.send("GET", "/v1/namespaces/shop/tables/t");
        var withKeys = admin.send("GET", "/v1/namespaces/shop/tables/t", "", WANTS_KEYS);
        var refresh = withKeys.json()
                .at("/config/client.refresh-credentials-endpoint")
                .asText();

        assertThat(plain.text()).doesNotContain("s3.secret-access-key");
        assertThat(withKeys.headers().firstValue("ETag"))
                .isNotEqualTo(plain.headers().firstValue("ETag"));
        assertThat(Stream.of(withKeys, admin.send("GET", "/" + refresh)))
                .allMatch(reply -> reply.text().contains("s3.session-token"))
                .noneMatch(reply -> reply.text().contains(Rig.minio().secretKey()));
        assertThat(admin.send("GET", "/v1/config").text())
                .doesNotContain(Rig.minio().secretKey());
    }

    @Test
    void pyIcebergCreatesWritesEvolvesAndReads() {
        var client = NamedClient.create(tarn, List.of("shop"), List.of("python"));
        var python = Python.against(tarn, "-c", """
                import os, pyarrow as pa
                from pyiceberg.catalog.rest import RestCatalog
                from pyiceberg.transforms import IdentityTransform
                from pyiceberg.types import StringType

                url = os.environ["TARN_CATALOG_URL"]
                catalog = RestCatalog("tarn", uri=url, credential=os.environ["CREDENTIAL"], **{"oauth2-server-uri": url + "/v1/oauth/tokens"})
                catalog.create_namespace("python")
                first = pa.table({"id": [1, 2]})
                with catalog.create_table_transaction("python.t", first.schema) as creation:
                    creation.append(first)
                table = catalog.load_table("python.t")
                table.update_schema().add_column("name", StringType()).commit()
                table.update_spec().add_field("name", IdentityTransform()).commit()
                table.append(pa.table({"id": [3], "name": ["c"]}))
                table.delete("id = 1")
                catalog.rename_table("python.t", "python.people")
                for name in "python.people", "shop.t":
                    print(sorted(tuple(row.values()) for row in catalog.load_table(name).scan().to_arrow().to_pylist()))
                """);
        python.environment().put("CREDENTIAL", client.name() + ":" + client.secret());

        assertThat(Commands.run(python).succeeded()).contains("[(2, None), (3, 'c')]\n[(1, 10), (3, 3)]");
        assertThat(tarn.api().sql("SELECT id FROM python.people ORDER BY id").text())
                .containsExactly(List.of("2"), List.of("3"));
    }

    @Test
    void clickHouseReadsAsANamedClient() throws IOException, InterruptedException {
        var client = NamedClient.create(tarn, List.of("shop"), List.of());
        clickHouse("""
                CREATE DATABASE outside ENGINE = DataLakeCatalog('%s/v1')
                SETTINGS catalog_type = 'rest', warehouse = 'tarn', auth_header = 'Authorization: Bearer %s',
                  vended_credentials = true, storage_endpoint = '%s/%s'""".formatted(tarn.catalogUrl(), client.secret(), Rig.minio().endpoint(), BUCKET));

        assertThat(clickHouse("SELECT id, v FROM outside.`shop.t` ORDER BY id")).isEqualTo("1\t10\n3\t3\n");
    }

    private static String clickHouse(String statement) throws IOException, InterruptedException {
        var server = URI.create(tarn.environment().get("TARN_CLICKHOUSE_URL"));
        var request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + server.getPort() + "/?allow_database_iceberg=1"))
                .header(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(server.getUserInfo().getBytes(UTF_8)))
                .POST(HttpRequest.BodyPublishers.ofString(statement));
        try (var http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            var reply = http.send(request.build(), BodyHandlers.ofString());
            assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
            return reply.body();
        }
    }

    private static void put(S3Client s3, String key) {
        s3.putObject(object -> object.bucket(BUCKET).key(key), RequestBody.fromString("text"));
    }

    private static String get(S3Client s3, String key) {
        return s3.getObjectAsBytes(object -> object.bucket(BUCKET).key(key)).asUtf8String();
    }

    private static S3Client s3(JsonNode config) {
        var keys = AwsSessionCredentials.create(
                config.get("s3.access-key-id").asText(),
                config.get("s3.secret-access-key").asText(),
                config.get("s3.session-token").asText());
        return S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .endpointOverride(URI.create(Rig.minio().endpoint()))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .credentialsProvider(() -> keys)
                .build();
    }
}
