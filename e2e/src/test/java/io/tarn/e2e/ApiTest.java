package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.server.Ports;
import io.tarn.common.definition.Secret;
import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ApiTest {
    private final TarnProcess tarn = Rig.tarn();
    private final RawHttp api = new RawHttp(tarn.url() + "/api/v1", tarn.token());
    private final String name = Rig.newName("api");
    private final String connection = "/connections/" + name;
    private final String job = "/jobs/" + name;

    @AfterEach
    void deleteWhatWasDefined() {
        api.send("DELETE", job);
        api.send("DELETE", connection);
    }

    @Test
    void onlyHealthAndMetricsNeedNoToken() {
        var anyone = new RawHttp(tarn.url(), null);

        assertThat(anyone.send("GET", "/health").status()).isEqualTo(200);
        assertThat(anyone.send("GET", "/metrics").text())
                .contains("jvm_memory_used_bytes", "tarn_catalog_commit_seconds_count");
        assertProblem(anyone.send("GET", "/api/v1/jobs"), 401, "UNAUTHORIZED", "token");
        assertProblem(new RawHttp(api.url(), tarn.token() + "x").send("GET", "/jobs"), 401, "UNAUTHORIZED", "token");
    }

    @Test
    void everyErrorIsAProblemDocument() {
        assertProblem(api.send("GET", "/nowhere"), 404, "NOT_FOUND", "/api/v1/nowhere");
        assertProblem(api.send("POST", job + "/sync"), 404, "NOT_FOUND", name);
        assertProblem(api.send("DELETE", connection), 404, "NOT_FOUND", name);
        assertProblem(api.send("POST", "/jobs"), 405, "METHOD_NOT_ALLOWED", "POST");
        assertProblem(api.send("GET", "/jobs/a%20b"), 400, "INVALID_REQUEST", "'a b' is not a valid name");
        assertProblem(api.send("GET", "/jobs/" + "a".repeat(5_000)), 400, "INVALID_REQUEST", "too long");
        assertProblem(api.send("PUT", job), 400, "INVALID_REQUEST", "no body");
        assertProblem(api.send("PUT", job, "[".repeat(100_000)), 400, "INVALID_REQUEST", "nested too deeply");
        assertProblem(api.send("PUT", job, " ".repeat(5 << 20)), 413, "TOO_LARGE", "4 MiB");
        assertProblem(
                api.send("PUT", job, "{'source': 'absent', 'database': '100%'}"), 422, "UNKNOWN_CONNECTION", "absent");
        assertProblem(api.send("PUT", "/connections/lake", "{}"), 400, "INVALID_REQUEST", "reserved");
    }

    @Test
    void aConnectionThatCannotLogInIsNotStored() {
        int closed = Ports.free();
        assertProblem(putConnection(Map.of("port", closed)), 422, "SOURCE_UNREACHABLE", Ports.LOOPBACK + ":" + closed);

        var denied = putConnection(Map.of("password", "not-the-password"));
        assertProblem(denied, 422, "SOURCE_ACCESS_DENIED", Mysql.USER);
        assertThat(denied.text() + tarn.log()).doesNotContain("not-the-password");
        assertThat(api.send("GET", connection).status()).isEqualTo(404);
    }

    @Test
    void aPasswordIsNeverReturnedAndSurvivesAnEditOfWhatWas() {
        var created = putConnection(Map.of());
        var edited =
                api.send("PUT", connection, created.json().get("definition").toString());

        assertThat(edited.status()).as(edited.text()).isEqualTo(200);
        assertThat(List.of(created, edited, api.send("GET", connection), api.send("GET", "/connections")))
                .allSatisfy(
                        reply -> assertThat(reply.text()).contains(Secret.MASK).doesNotContain(Mysql.PASSWORD));
        assertThat(api.send("POST", connection + "/test").json().get("ok").asBoolean())
                .isTrue();
        assertThat(tarn.log()).doesNotContain(Mysql.PASSWORD);
    }

    @Test
    void aConnectionListsItsDatabasesAndTables() {
        var shop = newShop();

        assertThat(api.send("GET", connection + "/databases").json())
                .extracting(JsonNode::asText)
                .contains(shop.name());
        var orders = api.send("GET", connection + "/databases/" + shop.name() + "/tables")
                .json()
                .get(0);
        assertThat(orders.get("key")).extracting(JsonNode::asText).containsExactly("id");
        assertThat(orders.findValuesAsText("lake_type")).containsExactly("int", "date");
        assertProblem(api.send("GET", connection + "/databases/absent/tables"), 422, "UNKNOWN_DATABASE", "absent");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'colour': 'red'                                                     | 400 | INVALID_REQUEST   | colour
            'include': ['absent']                                               | 422 | UNKNOWN_TABLE     | absent
            'tables': {'absent': {}}                                            | 422 | UNKNOWN_TABLE     | absent
            'tables': {'orders': {'partition': '/{absent, day}'}}               | 422 | UNKNOWN_COLUMN    | absent
            'tables': {'orders': {'exclude_columns': ['absent']}}               | 422 | UNKNOWN_COLUMN    | absent
            'tables': {'orders': {'partition': '/{id, month}'}}                 | 422 | INVALID_PARTITION | id
            'tables': {'orders': {'partition': '/{placed, year}/{placed, day}'}} | 422 | INVALID_PARTITION | placed
            """)
    void aJobThatCannotRunIsRefusedWithItsFault(String fields, int status, String code, String named) {
        assertProblem(putJob(newShop(), fields), status, code, named);
        assertThat(api.send("GET", job).status()).isEqualTo(404);
    }

    @Test
    void onlyResumeEndsAPause() {
        var shop = newShop();
        assertThat(putJob(shop, "'paused': true").json().at("/status/state").asText())
                .isEqualTo("paused");
        assertThat(tarn.api().resume(name).state()).isNotEqualTo(JobStatus.State.PAUSED);
        assertThat(tarn.api().sync(name).tables()).containsOnlyKeys("orders");

        tarn.api().pause(name);
        assertThat(putJob(shop, "'commit_interval': '2s'")
                        .json()
                        .at("/status/state")
                        .asText())
                .isEqualTo("paused");
        assertProblem(api.send("POST", job + "/sync"), 409, "JOB_PAUSED", name);
    }

    @Test
    void aConnectionInUseNamesItsJobs() {
        putJob(newShop(), "'paused': true");

        assertProblem(api.send("DELETE", connection), 409, "IN_USE", "jobs: " + name);
        assertThat(api.send("DELETE", job).status()).isEqualTo(204);
        assertThat(api.send("DELETE", connection).status()).isEqualTo(204);
    }

    @Test
    void aJobMadeAgainMustSayWhatBecomesOfItsTables() {
        var shop = newShop();
        var first = tableAfter(shop, "'paused': false");
        api.send("DELETE", job);
        assertProblem(putJob(shop, "'paused': false"), 409, "CONFLICT", "existing");

        shop.execute("INSERT INTO orders VALUES (2, '2026-02-02')");
        assertThat(tableAfter(shop, "'existing': 'resume'")).isEqualTo(first);
        assertThat(tableAfter(shop, "'existing': 'replace'"))
                .as("the job already exists")
                .isEqualTo(first);

        api.send("DELETE", job);
        assertThat(tableAfter(shop, "'existing': 'replace'")).isNotEqualTo(first);
        assertThat(api.send("GET", job + "/events?limit=1").json()).hasSize(1);
    }

    /** Defines the job, checks its copy, and returns the UUID of its table. */
    private String tableAfter(SourceDatabase shop, String fields) {
        assertThat(putJob(shop, fields).status()).isEqualTo(200);
        var namespace = new Job(tarn, name, shop)
                .assertLakeEqualsMysql()
                .tables()
                .get("orders")
                .namespace();
        return new RawHttp(tarn.catalogUrl(), tarn.token())
                .send("GET", "/v1/namespaces/" + namespace + "/tables/orders")
                .json()
                .at("/metadata/table-uuid")
                .asText();
    }

    private SourceDatabase newShop() {
        putConnection(Map.of());
        return Rig.mysql()
                .newDatabase(
                        "CREATE TABLE orders (id INT PRIMARY KEY, placed DATE)",
                        "INSERT INTO orders VALUES (1, '2026-01-01')");
    }

    private RawHttp.Reply putConnection(Map<String, Object> changes) {
        var definition = new HashMap<>(Rig.mysql().connectionDefinition());
        definition.putAll(changes);
        return api.send("PUT", connection, Json.write(definition));
    }

    private RawHttp.Reply putJob(SourceDatabase shop, String fields) {
        return api.send("PUT", job, "{'source': '%s', 'database': '%s', %s}".formatted(name, shop.name(), fields));
    }

    private static void assertProblem(RawHttp.Reply reply, int status, String code, String named) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.contentType()).isEqualTo("application/problem+json");
        assertThat(reply.json().get("status").asInt()).isEqualTo(status);
        assertThat(reply.json().get("code").asText()).isEqualTo(code);
        assertThat(reply.json().get("detail").asText()).contains(named);
    }
}
