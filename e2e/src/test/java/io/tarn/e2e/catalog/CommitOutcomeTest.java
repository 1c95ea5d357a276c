package io.tarn.e2e.catalog;

import static io.tarn.e2e.catalog.RestCatalogTest.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.service.WarehouseSettings;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What becomes of requests that are repeated, and of commits whose answer from PostgreSQL is lost. */
final class CommitOutcomeTest {
    private static Relay postgres;
    private static RunningCatalog server;

    private final String namespace = Rig.newName("space");
    private final String tables = "/v1/namespaces/" + namespace + "/tables";
    private final RawHttp http = server.http();

    @BeforeAll
    static void start() throws IOException {
        postgres = new Relay(Rig.postgres().port());
        server = new RunningCatalog(
                throughRelay(Rig.newPostgresDatabase()), WarehouseSettings.local(Rig.newFolder("warehouse")));
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
        postgres.close();
    }

    @BeforeEach
    void createTable() {
        http.send("POST", "/v1/namespaces", Requests.namespace(namespace));
        http.send("POST", tables, Requests.table("t"));
    }

    @Test
    void everyKindOfChangeAnswersItsRepetitionAsItDidTheFirstTime() {
        var inner = "/v1/namespaces/" + namespace + "%1Finner";
        for (var request : List.of(
                List.of("POST", "/v1/namespaces", Requests.namespace(namespace, "inner")),
                List.of("POST", inner + "/properties", "{'updates': {'a': 'b'}}"),
                List.of("POST", inner + "/properties", "{'removals': ['a']}"),
                List.of("DELETE", inner, ""),
                List.of("POST", tables, Requests.table("more")),
                List.of("POST", tables + "/more", Requests.setProperty("seen")),
                List.of("POST", "/v1/tables/rename", Requests.rename(namespace, "more", namespace, "renamed")),
                List.of("DELETE", tables + "/renamed?purgeRequested=true", ""))) {
            var key = UUID.randomUUID();
            var first = send(request.get(0), request.get(1), request.get(2), key);
            var second = send(request.get(0), request.get(1), request.get(2), key);

            assertThat(first.status()).as(first.text()).isIn(200, 204);
            assertThat(second.status()).as(second.text()).isEqualTo(first.status());
            assertThat(second.text()).isEqualTo(first.text());
        }
    }

    @Test
    void repetitionsAtTheSameTimeOnTwoInstancesMakeOneCommit() {
        var key = UUID.randomUUID().toString();
        try (var other = server.secondInstance()) {
            var statuses = IntStream.range(0, 8)
                    .boxed()
                    .gather(Gatherers.mapConcurrent(
                            8,
                            attempt -> (attempt % 2 == 0 ? http : other.http())
                                    .send("POST", tables + "/t", Requests.setProperty("seen"), "Idempotency-Key", key)
                                    .status()));
            assertThat(statuses).containsOnly(200);
        }
        var metadata = http.send("GET", tables + "/t").json().get("metadata");
        assertThat(metadata.get("metadata-log")).hasSize(1);
        assertThat(server.files(metadata.get("location").asText())).hasSize(2);
    }

    @Test
    void aRefusalStandsAndAKeyServesOneRequest() {
        var key = UUID.randomUUID();
        assertError(send("POST", tables, Requests.table("t"), key), 409, "AlreadyExistsException");
        http.send("DELETE", tables + "/t");

        assertError(send("POST", tables, Requests.table("t"), key), 409, "AlreadyExistsException");
        assertError(send("POST", tables, Requests.table("other"), key), 422, "UnprocessableEntityException");
        assertError(send("POST", tables, Requests.table("other"), "1"), 400, "BadRequestException");
        assertThat(http.send("GET", tables).json().get("identifiers")).isEmpty();
    }

    @Test
    void anAppliedCommitIsNotRefusedEvenIfItsTableHasGone() {
        var key = UUID.randomUUID();
        send("POST", tables + "/t", Requests.setProperty("seen"), key);
        http.send("POST", "/v1/tables/rename", Requests.rename(namespace, "t", namespace, "renamed"));

        assertError(send("POST", tables + "/t", Requests.setProperty("seen"), key), 500, "CommitStateUnknownException");
    }

    @Test
    void aCommitWhoseAnswerIsLostIsReportedAsUnknownAndKeepsItsFile() {
        postgres.loseTheAnswerTo(".metadata.json");
        var reply = http.send("POST", tables + "/t", Requests.setProperty("seen"));

        assertError(reply, 500, "CommitStateUnknownException");
        assertThat(reply.headers().firstValue("Retry-After")).isEmpty();
        assertThat(http.send("GET", tables + "/t")
                        .json()
                        .at("/metadata/properties/seen")
                        .asText())
                .isEqualTo("set");
    }

    @Test
    void icebergsClientSettlesALostAnswerByItself() throws IOException {
        try (var engine = server.client("engine", Map.of())) {
            var table = engine.loadTable(TableIdentifier.of(namespace, "t"));
            int lost = postgres.lostAnswers();
            postgres.loseTheAnswerTo(".metadata.json");
            table.newFastAppend().commit();

            assertThat(postgres.lostAnswers()).isEqualTo(lost + 1);
            assertThat(engine.loadTable(TableIdentifier.of(namespace, "t")).snapshots())
                    .hasSize(1);
        }
    }

    @Test
    void aJobKeepsTheFilesOfACommitWhoseAnswerIsLost() {
        var shop = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)");
        try (var tarn = Rig.newTarn()) {
            var relayed = throughRelay(tarn.environment().get("TARN_POSTGRES_URL"));
            var job = tarn.with(Map.of("TARN_POSTGRES_URL", relayed))
                    .start()
                    .replicate(shop, Map.of("commit_interval", "1s"));
            job.sync();
            int lost = postgres.lostAnswers();
            postgres.loseTheAnswerTo("COMMIT");
            shop.execute("UPDATE t SET v = v + 1");
            await().until(() -> postgres.lostAnswers() > lost);

            await().ignoreExceptions().untilAsserted(job::assertLakeEqualsMysql);
            assertThat(job.status().tables().get("t").reloads()).isZero();
        }
    }

    private RawHttp.Reply send(String method, String path, String body, Object key) {
        return http.send(method, path, body, "Idempotency-Key", key.toString());
    }

    private static String throughRelay(String url) {
        return url.replace(":" + Rig.postgres().port() + "/", ":" + postgres.port() + "/");
    }
}
