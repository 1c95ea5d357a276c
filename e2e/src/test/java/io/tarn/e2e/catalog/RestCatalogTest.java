package io.tarn.e2e.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class RestCatalogTest {
    static final Schema SCHEMA = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
    private static RunningCatalog server;
    private static RESTCatalog engine;

    private final String namespace = Rig.newName("space");
    private final RawHttp http = server.http();

    @BeforeAll
    static void start() {
        server = new RunningCatalog();
        engine = server.client("engine", Map.of());
    }

    @AfterAll
    static void stop() throws IOException {
        engine.close();
        server.close();
    }

    @BeforeEach
    void createNamespace() {
        engine.createNamespace(Namespace.of(namespace));
    }

    @Test
    void everyCallNeedsAToken() {
        assertError(new RawHttp(server.url(), null).send("GET", "/v1/config"), 401, "NotAuthorizedException");
        assertError(new RawHttp(server.url(), "wrong").send("GET", "/v1/namespaces"), 401, "NotAuthorizedException");
    }

    @Test
    void theReadTokenReadsAndNothingElse() throws IOException {
        create("orders");
        try (var reader = server.client(
                "reader",
                Map.of("token", server.services.settings().catalogReadToken().clearText()))) {
            assertThat(reader.loadTable(name("orders")).schema().sameSchema(SCHEMA))
                    .isTrue();
            assertThatThrownBy(() -> reader.dropTable(name("orders"))).isInstanceOf(ForbiddenException.class);
            assertThatThrownBy(() -> reader.createTable(name("more"), SCHEMA)).isInstanceOf(ForbiddenException.class);
        }
    }

    @Test
    void anUnchangedTableIsNotSentAgain() {
        var orders = create("orders");
        var path = "/v1/namespaces/" + namespace + "/tables/orders";
        var etag = http.send("GET", path).headers().firstValue("ETag").orElseThrow();

        assertThat(http.send("GET", path, "", "If-None-Match", etag).status()).isEqualTo(304);
        assertThat(http.send("GET", path + "?snapshots=refs", "", "If-None-Match", etag)
                        .status())
                .isEqualTo(200);
        orders.updateProperties().set("seen", "yes").commit();
        assertThat(http.send("GET", path, "", "If-None-Match", etag)
                        .json()
                        .at("/metadata/properties/seen")
                        .asText())
                .isEqualTo("yes");
    }

    @Test
    void aClientCanAskForOnlyTheSnapshotsThatBranchesAndTagsName() {
        var orders = create("orders");
        IntStream.range(0, 3).forEach(_ -> orders.newFastAppend().commit());
        var path = "/v1/namespaces/" + namespace + "/tables/orders?snapshots=";

        assertThat(http.send("GET", path + "all").json().at("/metadata/snapshots"))
                .hasSize(3);
        assertThat(http.send("GET", path + "refs")
                        .json()
                        .at("/metadata/snapshots")
                        .findValuesAsText("snapshot-id"))
                .containsExactly(Long.toString(orders.currentSnapshot().snapshotId()));
        assertError(http.send("GET", path + "some"), 400, "BadRequestException");
    }

    @Test
    void loadsAtTheSameTimeEachGetTheirOwnTable() {
        var uuids = IntStream.range(0, 8)
                .mapToObj(table -> create("t" + table).uuid().toString())
                .toList();
        var answers = IntStream.range(0, 180)
                .boxed()
                .gather(Gatherers.mapConcurrent(
                        16,
                        load -> http.send("GET", "/v1/namespaces/" + namespace + "/tables/t" + load % 9)
                                .json()
                                .at("/metadata/table-uuid")
                                .asText()));

        assertThat(answers)
                .containsExactlyElementsOf(IntStream.range(0, 180)
                        .mapToObj(load -> load % 9 == 8 ? "" : uuids.get(load % 9))
                        .toList());
    }

    @Test
    void namesWithSymbolsComeBackAsTheyWereGiven() {
        var names = List.of("a b", "a+b", "a%20b", "a/b", "ü?#");
        names.forEach(this::create);

        assertThat(engine.listTables(Namespace.of(namespace)))
                .map(TableIdentifier::name)
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(names.stream().map(table -> engine.loadTable(name(table)).uuid()))
                .doesNotHaveDuplicates();
    }

    @Test
    void aTableThatMovedKeepsItsFormerFolder() {
        var orders = create("orders");
        var former = orders.location();
        orders.updateLocation().setLocation(former + "-moved").commit();

        assertThatThrownBy(() -> engine.buildTable(name("other"), SCHEMA)
                        .withLocation(former)
                        .create())
                .hasMessageContaining("overlaps");
    }

    @Test
    void aMetadataFileThatIsChangedLaterCannotAimAPurgeAtAnotherTable() throws IOException {
        var kept = create("kept").location();
        var changed = create("changed").location();
        var file = Path.of(server.files(changed).getFirst().substring("file://".length()));
        Files.writeString(file, Files.readString(file).replace(changed, kept));

        try (var fresh = server.secondInstance()) {
            var path = "/v1/namespaces/" + namespace + "/tables/changed";
            assertThat(fresh.http().send("GET", path).text()).contains("names another location");
            assertThat(fresh.http()
                            .send("DELETE", path + "?purgeRequested=true")
                            .status())
                    .isEqualTo(204);
        }
        assertThat(server.files(kept)).hasSize(1);
        assertThat(server.files(changed)).isEmpty();
    }

    @Test
    void aTransactionChangesAllItsTablesOrNone() {
        create("orders");
        var items = create("items");
        var transaction = """
                {'table-changes': [
                  {'identifier': {'namespace': ['%1$s'], 'name': 'orders'}, 'requirements': [],
                   'updates': [{'action': 'set-properties', 'updates': {'seen': 'yes'}}]},
                  {'identifier': {'namespace': ['%1$s'], 'name': 'items'}, 'requirements': [{'type': 'assert-table-uuid', 'uuid': '%2$s'}],
                   'updates': [{'action': 'set-properties', 'updates': {'seen': 'yes'}}]}]}""";

        assertError(
                http.send("POST", "/v1/transactions/commit", transaction.formatted(namespace, UUID.randomUUID())),
                409,
                "CommitFailedException");
        assertThat(engine.loadTable(name("orders")).properties()).doesNotContainKey("seen");

        assertThat(http.send("POST", "/v1/transactions/commit", transaction.formatted(namespace, items.uuid()))
                        .status())
                .isEqualTo(204);
        assertThat(List.of("orders", "items"))
                .allMatch(table -> engine.loadTable(name(table)).properties().containsKey("seen"));
    }

    @Test
    void aLocationMustBeInsideTheWarehouseAndApartFromOtherTables() {
        var warehouse = server.services.warehouse().location();
        var taken = engine.buildTable(name("orders"), SCHEMA)
                .withLocation(warehouse + "/a/b/c")
                .create()
                .location();
        var movable = create("movable");
        var outside = Rig.newFolder("outside");

        for (var location : List.of(
                "file://" + outside + "/t",
                warehouse + "2/a/t",
                warehouse + "/a/../../t",
                warehouse,
                warehouse + "/top",
                taken,
                taken + "/inner",
                warehouse + "/a/b",
                warehouse + "/a/*",
                warehouse + "/a//b/c")) {
            assertThatThrownBy(() -> engine.buildTable(name("other"), SCHEMA)
                            .withLocation(location)
                            .create())
                    .as(location)
                    .isInstanceOf(BadRequestException.class);
            assertThatThrownBy(
                            () -> movable.updateLocation().setLocation(location).commit())
                    .as(location)
                    .isInstanceOf(BadRequestException.class);
        }
        assertThatThrownBy(() ->
                        engine.registerTable(name("twin"), server.files(taken).getFirst()))
                .hasMessageContaining("overlaps");
        assertThatThrownBy(() -> engine.registerTable(name("far"), "file://" + outside + "/x.metadata.json"))
                .hasMessageContaining("inside the warehouse");
        assertThatThrownBy(() -> engine.buildView(name("view"))
                        .withSchema(SCHEMA)
                        .withDefaultNamespace(Namespace.of(namespace))
                        .withQuery("spark", "SELECT 1")
                        .withLocation(taken + "/view")
                        .create())
                .hasMessageContaining("overlaps");
        movable.updateProperties()
                .set("write.metadata.path", "file://" + outside)
                .commit();
        assertThat(outside).isEmptyDirectory();
        assertThat(server.files(taken)).hasSize(1);
    }

    @Test
    void onlyAPurgeDeletesFiles() {
        var kept = create("kept").location();
        var purged = create("purged").location();
        engine.dropTable(name("kept"), false);
        engine.dropTable(name("purged"), true);

        assertThat(server.files(kept)).isNotEmpty();
        assertThat(server.files(purged)).isEmpty();
    }

    @Test
    void listingsComeInPages() {
        List.of("c", "a", "b").forEach(this::create);
        var tables = "/v1/namespaces/" + namespace + "/tables?pageSize=2&pageToken=";
        var first = http.send("GET", tables).json();
        var second =
                http.send("GET", tables + first.get("next-page-token").asText()).json();

        assertThat(first.findValuesAsText("name")).containsExactly("a", "b");
        assertThat(second.findValuesAsText("name")).containsExactly("c");
        assertThat(second.hasNonNull("next-page-token")).isFalse();
    }

    @Test
    void badRequestsGetTheSpecsErrors() {
        create("orders");
        var tables = "/v1/namespaces/" + namespace + "/tables";
        for (var path :
                List.of("/v1/namespaces", tables, tables + "/orders", "/v1/tables/rename", "/v1/transactions/commit")) {
            for (var body : List.of(
                    "",
                    "{",
                    "null",
                    "[]",
                    "{'namespace': 1, 'name': [], 'updates': 1}",
                    "{'a':".repeat(5_000),
                    "{'namespace': [%s]}".formatted("[],".repeat(1_000_000)))) {
                assertThat(http.send("POST", path, body).status())
                        .as("%s %.40s", path, body)
                        .isEqualTo(400);
            }
        }
        assertError(
                http.send("POST", "/v1/namespaces", "{'namespace': ['%s']}".formatted("n".repeat(5_000))),
                400,
                "BadRequestException");
        assertError(
                http.send("POST", tables, Requests.table("v2").replace("long", "variant")), 400, "BadRequestException");
        assertError(http.send("GET", tables + "/a%00b"), 400, "BadRequestException");
        assertError(http.send("GET", tables + "?pageToken=&pageSize=-1"), 400, "BadRequestException");
        assertError(http.send("GET", tables + "/absent"), 404, "NoSuchTableException");
        assertError(http.send("GET", "/v1/namespaces?parent=absent"), 404, "NoSuchNamespaceException");
        assertError(http.send("GET", "/v2/config"), 404, "NotFoundException");
        assertError(http.send("PUT", "/v1/config"), 405, "NotFoundException");
        assertError(http.send("POST", tables, " ".repeat(17 << 20)), 413, "BadRequestException");
        assertThat(http.send(
                                "POST",
                                tables + "/orders",
                                "{'requirements': [], 'updates': [{'action': 'set-default-spec', 'spec-id': 7}]}")
                        .status())
                .isEqualTo(400);
    }

    private TableIdentifier name(String table) {
        return TableIdentifier.of(namespace, table);
    }

    private Table create(String table) {
        return engine.createTable(name(table), SCHEMA);
    }

    static void assertError(RawHttp.Reply reply, int status, String type) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.json().at("/error/code").asInt()).isEqualTo(status);
        assertThat(reply.json().at("/error/type").asText()).isEqualTo(type);
    }
}
