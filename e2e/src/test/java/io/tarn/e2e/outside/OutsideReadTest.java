package io.tarn.e2e.outside;

import static io.tarn.e2e.outside.Partner.append;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.tarn.cli.client.ApiClient;
import io.tarn.common.definition.Secret;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.OutsideFiles;
import io.tarn.e2e.query.Http;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tables that another engine wrote in its own catalog, as Tarn's SQL and layers see them. */
class OutsideReadTest {
    private static Partner partner;
    private static ApiClient api;

    @BeforeAll
    static void connect() {
        partner = new Partner();
        api = Rig.tarn().api();
        api.put("connections", "partner", partner.definition(Map.of()));
    }

    @AfterAll
    static void disconnect() {
        api.delete("connections", "partner");
        partner.close();
    }

    @Test
    void tablesAreListedDescribedAndReadAsOfAnySnapshot() throws IOException {
        var table = partner.people("crm.eu.people");
        assertThat(sql("SELECT count() FROM partner.crm.eu.people")).containsExactly("0");
        append(table, 1, "Ada");
        long first = table.currentSnapshot().snapshotId();
        append(table, 2, "Bo");
        table.updateSchema()
                .renameColumn("name", "called")
                .addColumn("age", Types.LongType.get())
                .commit();

        assertThat(sql("SELECT * FROM partner.crm.eu.people ORDER BY people.id"))
                .containsExactly("1 Ada NULL", "2 Bo NULL");
        assertThat(sql("SELECT name FROM partner.`crm.eu`.people FOR SYSTEM_VERSION AS OF " + first))
                .containsExactly("Ada");
        assertThat(api.sql("DESCRIBE partner.crm.eu.people").text())
                .extracting(List::getFirst)
                .containsExactly("id", "called", "age");
        assertThat(sql("SHOW TABLES")).contains("partner.crm.eu.people");
        assertThat(sql("SHOW TABLES FROM partner")).contains("crm.eu.people");
        assertThat(sql("SHOW TABLES FROM partner.crm.eu")).containsExactly("people");
        assertThat(sql("SELECT snapshot_id FROM tarn.snapshots WHERE namespace = 'partner.crm.eu' AND NOT is_current"))
                .containsExactly(Long.toString(first));
        assertThat(sql("SELECT sum(records) FROM partner.tarn.files WHERE namespace = 'partner.crm.eu'"))
                .containsExactly("2");
        assertThat(sql("SELECT count() FROM lake.tarn.tables WHERE kind = 'outside'"))
                .containsExactly("0");
        assertThat(api.call("GET", "/connections/partner/databases/crm.eu/tables", null))
                .hasToString("[{\"name\":\"people\"}]");
        assertRefused(ErrorCode.UNKNOWN_TABLE, "partner.crm.nobody", () -> sql("SELECT * FROM partner.crm.nobody"));
    }

    @Test
    void equalityDeletesTakeOnlyTheRowsThatCameBeforeThem() throws IOException {
        var table = partner.people("upserts.people");
        append(table, 1, "Ada", 2, "Bo", 3, null, null, "Di", 5, "Ed");
        Partner.deleteWhere(table, "id", 1, null);
        append(table, 1, "Ada again", 6, "Bo");
        Partner.deleteWhere(table, "name", "Bo");
        append(table, 7, "Bo");

        assertThat(Partner.read(table)).hasSize(4);
        assertThat(sql("SELECT * FROM partner.upserts.people ORDER BY id"))
                .containsExactly("1 Ada again", "3 NULL", "5 Ed", "7 Bo");
        assertThat(sql("SELECT count() FROM partner.upserts.people")).containsExactly("4");
        assertThat(sql("SELECT id FROM partner.upserts.people WHERE id < 3")).containsExactly("1");
        assertThat(sql("SELECT count() FROM partner.upserts.people WHERE name = 'Bo'"))
                .containsExactly("1");
        Partner.deleteWhere(table, "id", 99);
        table.updateSchema().renameColumn("id", "number").commit();
        append(table, 8, "Flo");
        assertThat(sql("SELECT number FROM partner.upserts.people ORDER BY number"))
                .containsExactly("1", "3", "5", "7", "8");
        Partner.deleteWhere(table, "number", 5, 8);
        assertThat(sql("SELECT number FROM partner.upserts.people ORDER BY number"))
                .containsExactly("1", "3", "7");
    }

    @Test
    void equalityDeletesInALakeTableSpareItsNulls() throws IOException {
        var name = TableIdentifier.of(Rig.newName("upserts"), "people");
        try (var lake = lakeEngine()) {
            lake.createNamespace(name.namespace());
            var table = lake.createTable(name, Partner.PEOPLE);
            append(table, 1, "Ada", 2, "Bo", null, "Cy");
            Partner.deleteWhere(table, "id", 1);
            long first = table.currentSnapshot().snapshotId();
            Partner.deleteWhere(table, "name", "Bo");

            assertThat(sql("SELECT name FROM " + name)).containsExactly("Cy");
            assertThat(sql("SELECT name FROM %s FOR SYSTEM_VERSION AS OF %d".formatted(name, first)))
                    .containsExactlyInAnyOrder("Bo", "Cy");
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(new Http(Rig.tarn()).asBiTool("SELECT count() FROM " + name))
                            .contains("has equality deletes"));
            lake.dropTable(name, true);
        }
    }

    @Test
    void evenACatalogOnThisMachineCannotNameItsFiles() throws IOException, SQLException {
        var file = Files.writeString(Rig.newFolder("private").resolve("v1.metadata.json"), "notForViewers");
        var connection = partner.definition(Map.of());
        connection.remove("warehouse");
        api.put("connections", "near", connection);
        partner.people("misled.people");
        partner.execute(
                "UPDATE iceberg_tables SET metadata_location = '%s' WHERE table_namespace = 'misled'".formatted(file));

        assertThatThrownBy(() -> sql("SELECT * FROM near.misled.people"))
                .hasMessageContaining("connection's folder")
                .hasMessageNotContaining("notForViewers");
        partner.execute("DELETE FROM iceberg_tables WHERE table_namespace = 'misled'");
        api.delete("connections", "near");
    }

    @Test
    void aRestServerDoesNotChooseHowTarnLogsIn() throws IOException {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", call -> {
            var body = """
                    {"defaults": {}, "overrides": {"rest.auth.type": "chosen.by.TheServer"}, "namespaces": []}""".getBytes(UTF_8);
            call.sendResponseHeaders(200, body.length);
            try (call) {
                call.getResponseBody().write(body);
            }
        });
        server.start();
        try {
            var uri = "http://127.0.0.1:" + server.getAddress().getPort();
            api.put("connections", "bossy", Map.of("type", "iceberg", "catalog", "rest", "uri", uri));
            assertThat(sql("SHOW TABLES FROM bossy")).isEmpty();
            api.delete("connections", "bossy");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void filesOutsideTheTablesLocationAreRead() throws IOException {
        var table = partner.people("moved.people");
        append(table, 1, "Ada");
        table.updateProperties()
                .set("write.data.path", partner.warehouse.replace("s3a:", "s3:") + "-elsewhere")
                .commit();
        append(table, 2, "Bo");

        assertThat(sql("SELECT name FROM partner.moved.people ORDER BY id")).containsExactly("Ada", "Bo");
    }

    @Test
    void aLayerJoinsAnOutsideTableWithTheLakesAndFollowsBoth() throws IOException {
        var table = partner.people("joined.people");
        append(table, 1, "Ada", 2, "Bo");
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE orders (id INT PRIMARY KEY, who INT); INSERT INTO orders VALUES (10, 1), (20, 2), (30, 3)");
        try (var job = Rig.tarn().replicate(shop)) {
            job.sync();
            var join = "SELECT o.id AS id, p.name AS name FROM lake.%s o JOIN partner.joined.people p ON p.id = o.who"
                    .formatted(job.lakeTable("orders"));
            assertThat(sql(join)).containsExactlyInAnyOrder("10 Ada", "20 Bo");
            assertThat(sql("SELECT id FROM %s WHERE who NOT IN (SELECT id FROM partner.joined.people)"
                            .formatted(job.lakeTable("orders"))))
                    .containsExactly("30");
            api.put(
                    "layers",
                    "named",
                    Map.of("kind", "silver", "table", "outside.named", "key", List.of("id"), "sql", join));
            api.refresh("named", false);

            Partner.deleteFirstRow(table);
            append(table, 3, "Cy");
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() ->
                            assertThat(sql("SELECT * FROM outside.named")).containsExactlyInAnyOrder("20 Bo", "30 Cy"));
            assertThat(api.refresh("named", false).lastRefresh().method()).isEqualTo(LayerStatus.Method.INCREMENTAL);

            Partner.deleteWhere(table, "id", 2);
            api.refresh("named", false);
            assertThat(sql("SELECT * FROM outside.named")).containsExactly("30 Cy");
            assertRefused(ErrorCode.IN_USE, "named", () -> api.delete("connections", "partner"));
            api.delete("layers", "named");
        }
    }

    @Test
    void aStorageCatalogReadsTheNewestMetadataFile() throws IOException {
        var folder = Rig.newFolder("tables");
        try (var hadoop = new HadoopCatalog(new Configuration(), folder.toString())) {
            var table = hadoop.createTable(TableIdentifier.of("crm", "people"), Partner.PEOPLE);
            append(table, 1, "Ada");
            append(table, 2, "Bo");
        }
        Files.writeString(folder.resolve("crm/people/metadata/version-hint.text"), "2");
        append(partner.people("plain.people"), 3, "Cy");
        api.put("connections", "disk", Map.of("type", "iceberg", "catalog", "storage", "warehouse", folder.toString()));
        api.put("connections", "bucket", partner.onS3(Map.of("catalog", "storage")));

        assertThat(sql("SHOW TABLES FROM disk")).containsExactly("crm.people");
        assertThat(sql("SHOW TABLES FROM bucket.plain")).containsExactly("people");
        assertThat(sql("SELECT name FROM disk.crm.people UNION ALL SELECT name FROM bucket.plain.people"))
                .containsExactlyInAnyOrder("Ada", "Bo", "Cy");
        assertRefused(ErrorCode.UNKNOWN_TABLE, "people", () -> sql("SELECT * FROM disk.`crm/../crm`.people"));
        List.of("disk", "bucket").forEach(name -> api.delete("connections", name));
    }

    @Test
    void noReplyLogOrSqlShowsAKey() throws IOException {
        append(partner.people("secret.people"), 1, "Ada");
        var shown = new ArrayList<>(List.of(
                api.call("GET", "/connections/partner", null).toString(),
                sql("SELECT * FROM tarn.connections").toString(),
                sql("EXPLAIN SYNTAX SELECT * FROM partner.secret.people").toString(),
                new Http(Rig.tarn()).asBiTool("SELECT * FROM system.databases, system.named_collections")));
        var wrong = "wrong-" + UUID.randomUUID();
        assertRefused(
                ErrorCode.CATALOG_UNREACHABLE,
                "password authentication failed",
                () -> api.put("connections", "wrong", partner.definition(Map.of("password", wrong))));
        assertRefused(
                ErrorCode.INVALID_REQUEST,
                "its own fields",
                () -> api.put(
                        "connections",
                        "wrong",
                        partner.definition(Map.of("uri", "jdbc:postgresql://h/d?password=" + wrong))));
        api.put("connections", "wrong", partner.definition(Map.of("secret_key", wrong)));
        assertThatThrownBy(() -> sql("SELECT * FROM wrong.secret.people"))
                .hasMessageContaining("CATALOG_ERROR")
                .hasMessageNotContaining(wrong);
        api.delete("connections", "wrong");
        assertThatThrownBy(() -> sql("SELECT nothing FROM partner.secret.people"))
                .hasMessageContaining("partner.secret.people")
                .hasMessageNotContaining(FileGrant.PATH);
        shown.add(Rig.tarn().log());

        assertThat(String.join("\n", shown))
                .doesNotContain(Rig.minio().secretKey(), Rig.postgres().password(), wrong);
    }

    @Test
    void aGrantOpensOneTablesFilesAndNoOthers() throws IOException {
        var table = partner.people("granted.people");
        append(table, 1, "Ada");
        var other = partner.people("granted.others");
        append(other, 2, "Bo");
        var name = new TableName("partner", "granted", "people");
        long snapshot = table.currentSnapshot().snapshotId();
        var grant = new FileGrant(name, table.uuid().toString(), snapshot, 0, Long.MAX_VALUE);
        var key = new Secret(Rig.tarn().token());
        var own = grant.folder()
                + table.currentSnapshot()
                        .manifestListLocation()
                        .substring(table.location().length() + 1);
        var others = other.currentSnapshot()
                .manifestListLocation()
                .substring(other.location().length());

        assertThat(fetch(grant.signed(key), own)).isEqualTo(200);
        assertThat(fetch(grant.signed(key), "granted/others" + others)).isEqualTo(403);
        assertThat(fetch(grant.signed(key), grant.folder() + "%2E%2E/others" + others))
                .isEqualTo(403);
        assertThat(fetch(grant.signed(new Secret("guess")), own)).isEqualTo(403);
        assertThat(fetch(new FileGrant(name, grant.uuid(), snapshot, 0, 1).signed(key), own))
                .isEqualTo(403);
    }

    private static RESTCatalog lakeEngine() {
        var tarn = Rig.tarn();
        var lake = new RESTCatalog();
        lake.initialize(
                "lake",
                Map.of(
                        "uri",
                        tarn.catalogUrl(),
                        "token",
                        tarn.token(),
                        "io-impl",
                        OutsideFiles.class.getName(),
                        OutsideFiles.LOCAL_ROOT,
                        tarn.home().toString()));
        return lake;
    }

    private static int fetch(String grant, String key) throws IOException {
        var url = URI.create(Rig.tarn().catalogUrl() + FileGrant.PATH + key).toURL();
        var http = (HttpURLConnection) url.openConnection();
        http.setRequestProperty("Authorization", "AWS4-HMAC-SHA256 Credential=" + grant + "/");
        return http.getResponseCode();
    }

    private static List<String> sql(String sql) {
        return api.sql(sql).text().stream().map(row -> String.join(" ", row)).toList();
    }

    static void assertRefused(ErrorCode code, String naming, ThrowingCallable call) {
        assertThatThrownBy(call).hasMessageStartingWith(code.name()).hasMessageContaining(naming);
    }
}
