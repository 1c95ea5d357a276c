package io.tarn.e2e.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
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
    private static final Schema SCHEMA = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
    private static RunningCatalog server;
    private static RESTCatalog engine;

    private final String namespace = Rig.newName("space");
    private final RawHttp http =
            new RawHttp(server.url(), server.services.settings().token().clearText());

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
    void racingWritersLoseNoCommit() {
        create("orders")
                .updateProperties()
                .set("commit.retry.num-retries", "100")
                .set("commit.retry.min-wait-ms", "1")
                .set("commit.retry.max-wait-ms", "20")
                .commit();
        var appended = IntStream.range(0, 24)
                .boxed()
                .gather(Gatherers.mapConcurrent(6, number -> {
                    engine.loadTable(name("orders"))
                            .newFastAppend()
                            .appendFile(DataFiles.builder(PartitionSpec.unpartitioned())
                                    .withPath(number + ".parquet")
                                    .withFileSizeInBytes(1)
                                    .withRecordCount(1)
                                    .build())
                            .commit();
                    return number;
                }))
                .toList();

        var orders = engine.loadTable(name("orders"));
        assertThat(orders.snapshots()).hasSameSizeAs(appended);
        assertThat(orders.currentSnapshot().summary()).containsEntry("total-records", "24");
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
                    "", "{", "null", "[]", "{'namespace': 1, 'name': [], 'updates': 1}", "{'a':".repeat(5_000))) {
                assertThat(http.send("POST", path, body).status())
                        .as("%s %.40s", path, body)
                        .isEqualTo(400);
            }
        }
        assertError(
                http.send("POST", "/v1/namespaces", "{'namespace': ['%s']}".formatted("n".repeat(5_000))),
                400,
                "BadRequestException");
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

    private static void assertError(RawHttp.Reply reply, int status, String type) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.json().at("/error/code").asInt()).isEqualTo(status);
        assertThat(reply.json().at("/error/type").asText()).isEqualTo(type);
    }
}
