package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.query.LayerStatus.Method;
import io.tarn.common.query.LayerStatus.State;
import io.tarn.common.state.StateCopy;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LayerInputsTest {
    private static final String ORDERS = "SELECT id, amount FROM @orders";
    private static final String ENDLESS =
            "SELECT toInt64(number) AS id FROM numbers(1000) WHERE sleepEachRow(0.5) = 0 SETTINGS max_block_size = 1";

    private final TarnProcess tarn = Rig.tarn();
    private Layers layers;

    @BeforeEach
    void copyShop() {
        layers = new Layers(tarn.replicate(Rig.mysql().newDatabase("""
                CREATE TABLE orders (id INT PRIMARY KEY, amount INT); INSERT INTO orders VALUES (1, 10), (2, 20);
                CREATE TABLE till (id INT PRIMARY KEY, total INT); INSERT INTO till VALUES (1, 30);
                CREATE TABLE odd (id INT PRIMARY KEY, _file INT, _row_number INT); INSERT INTO odd VALUES (1, 1, 1), (2, 2, 2)""")));
        layers.change();
    }

    @AfterEach
    void deleteAll() {
        layers.close();
    }

    @Test
    void rawTablesAgreeWithTheSilverThatIsMadeFromThem() {
        layers.silver("first", List.of("amount"), ORDERS);
        layers.silver("second", List.of("id"), "SELECT * FROM #first");
        var totals =
                "SELECT (SELECT sum(amount) FROM #second) AS silver, (SELECT sum(amount) FROM @orders) AS raw, total FROM @till";
        layers.put("totals", Map.of("kind", "gold", "sql", totals));
        layers.refresh("totals");

        // The key repeats, so silver cannot take this commit up.
        layers.change("BEGIN; UPDATE orders SET amount = 20; UPDATE till SET total = 40; COMMIT");
        assertThat(layers.sql(totals)).containsExactly(List.of("30", "30", "30"));
        assertThat(layers.sql("SELECT * FROM #totals")).containsExactly(List.of("30", "30", "30"));
        assertThat(layers.sql("SELECT total FROM @till")).containsExactly(List.of("40"));

        layers.change("BEGIN; UPDATE orders SET amount = 25 * id; UPDATE till SET total = 75; COMMIT");
        layers.refresh("totals");
        assertThat(layers.sql("SELECT * FROM #totals")).containsExactly(List.of("75", "75", "75"));

        layers.change("UPDATE till SET total = 0");
        assertThat(layers.sql(totals)).containsExactly(List.of("75", "75", "0"));
    }

    @Test
    void silverTablesMadeSideBySideShowOneCommit() {
        layers.silver("stuck", List.of("amount"), ORDERS);
        layers.silver("quick", List.of("id"), "SELECT id, total FROM @till WHERE id = 1");
        var totals = "SELECT (SELECT sum(amount) FROM #stuck), (SELECT count() FROM @till), total FROM #quick";
        layers.refresh("quick");
        // This commit changes neither, so no snapshot of theirs names it.
        layers.change("INSERT INTO till VALUES (2, 0)");
        layers.refresh("stuck");
        layers.refresh("quick");

        layers.change("BEGIN; UPDATE orders SET amount = 20; UPDATE till SET total = 40; COMMIT");
        layers.refresh("quick");

        assertThat(layers.sql(totals)).containsExactly(List.of("30", "2", "30"));
        assertThat(layers.sql("SELECT total FROM #quick")).containsExactly(List.of("40"));

        layers.change("BEGIN; UPDATE orders SET amount = 25 * id; UPDATE till SET total = 75; COMMIT");
        layers.refresh("stuck");
        layers.refresh("quick");

        assertThat(layers.sql(totals)).containsExactly(List.of("75", "2", "75"));
    }

    @Test
    void compactionAloneStartsNoRefresh() {
        layers.silver("copy", List.of("id"), ORDERS);
        layers.change("INSERT INTO orders VALUES (3, 30); DELETE FROM orders WHERE id = 1");
        var before = layers.refresh("copy");

        layers.compact("@orders");

        assertThat(
                        layers.sql(
                                "SELECT operation FROM tarn.snapshots WHERE is_current AND namespace || '.' || table = '@orders'"))
                .containsExactly(List.of("replace"));
        var after = layers.assertEqualsItsSql("copy");
        assertThat(after.refreshes()).isEqualTo(before.refreshes());
        assertThat(after.state()).isEqualTo(State.CURRENT);
    }

    @Test
    void aDifferenceThatFailsWhereTheSqlDoesNotLeadsToARebuild() {
        layers.silver(
                "share",
                List.of("id"),
                "SELECT o.id AS id, intDiv(1000, t.total - o.amount) AS n FROM @orders o, @till t");
        layers.refresh("share");
        layers.change("BEGIN; UPDATE orders SET amount = 30 WHERE id = 2; UPDATE till SET total = 40; COMMIT");

        var last = layers.assertEqualsItsSql("share").lastRefresh();
        assertThat(last.method()).isEqualTo(Method.REBUILD);
        assertThat(last.reason()).contains("could not be applied", "by zero");
    }

    @Test
    void columnsNamedAsClickHousesOwnKeepTheirValues() {
        layers.silver("odd", List.of("id"), "SELECT * FROM @odd");
        layers.refresh("odd");
        layers.change("UPDATE odd SET _file = 7, _row_number = 8 WHERE id = 2");

        assertThat(layers.refresh("odd").lastRefresh().reason()).contains("hides");
        assertThat(layers.sql("SELECT * FROM #odd ORDER BY id"))
                .containsExactly(List.of("1", "1", "1"), List.of("2", "7", "8"));
    }

    @Test
    void aKeyThatTakesTooLongToCheckIsLeftToTheBuild() {
        layers.put("slow", Map.of("kind", "silver", "key", List.of("id"), "sql", ENDLESS, "paused", true));

        assertThat(layers.status("slow").state()).isEqualTo(State.PAUSED);
    }

    @Test
    void aLayerThatIsDeletedDuringItsBuildLeavesNoStagedLoad() {
        var name = layers.id("slow");
        layers.api().put("layers", name, Map.of("kind", "silver", "table", layers.named("#slow"), "sql", ENDLESS));
        await().until(() -> !stagedLoads(name).isEmpty());

        layers.api().delete("layers", name);

        assertThat(stagedLoads(name)).isEmpty();
    }

    @Test
    void aTableThatOthersReadDoesNotMove() {
        layers.silver("copy", List.of("id"), ORDERS);
        layers.silver("reader", List.of("id"), "SELECT id FROM #copy");

        assertThatThrownBy(() -> layers.put("copy", Map.of("kind", "silver", "table", "#moved", "sql", ORDERS)))
                .hasMessageContainingAll("IN_USE", layers.id("reader"));
    }

    @Test
    void aNullListOfAnotherEngineIsNeverSilentlyEmpty() {
        python("#lists", """
                catalog.create_namespace(name.split(".")[0])
                rows = pyarrow.table({"id": [1, 2], "tags": [["a"], None]})
                catalog.create_table(name, rows.schema).append(rows)
                """);
        var warning = layers.named("a NULL in column 'tags' of #lists reads as empty");
        layers.silver("copy", List.of("id"), "SELECT * FROM #lists");

        assertThat(layers.refresh("copy").warnings()).singleElement().asString().startsWith(warning);
        assertThat(new Http(tarn)
                        .sql(Map.of("sql", layers.named("SELECT tags FROM #lists")))
                        .body())
                .contains(warning);
        assertThat(new Http(tarn)
                        .sql(Map.of("sql", layers.named("SELECT tags FROM #lists"), "format", "csv"))
                        .headers()
                        .firstValue("Tarn-Warnings"))
                .hasValueSatisfying(header -> assertThat(header).contains(warning));
        assertThat(new Http(tarn)
                        .sql(Map.of("sql", layers.named("SELECT count(*) FROM #lists")))
                        .body())
                .doesNotContain("warnings");
        for (String test : List.of("l.tags IS NOT NULL", "count(tags)")) {
            assertThatThrownBy(() -> layers.sql("SELECT " + test + " FROM #lists l"))
                    .hasMessageContaining("Test empty(tags)");
        }
    }

    @Test
    void aBiLoginIsRefusedANestedNullUntilItAcceptsThatAsEmpty() {
        python("#nested", """
                catalog.create_namespace(name.split(".")[0])
                rows = pyarrow.table({
                    "id": [1, 2], "tags": [["a"], None], "point": [{"x": 1}, None], "deep": [[{"l": [1]}], [{"l": None}]],
                    "pairs": pyarrow.array([[("k", [1])], [("k", None)]], pyarrow.map_(pyarrow.string(), pyarrow.list_(pyarrow.int32())))})
                catalog.create_table(name, rows.schema).append(rows)
                """);
        var http = new Http(tarn);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> http.asBiTool(layers.named("SELECT sum(id) FROM #nested"))
                        .equals("3"));

        assertThat(http.asBiTool(layers.named("SELECT * FROM #nested WHERE id = 1")))
                .isEqualTo("1\t['a']\t(1)\t[([1])]\t{'k':[1]}");
        for (String column : List.of("tags", "point", "deep", "pairs")) {
            assertThat(http.asBiTool(layers.named("SELECT " + column + " FROM #nested")))
                    .contains("column '" + column + "'", "input_format_null_as_default = 1");
        }
        assertThat(http.asBiTool(layers.named(
                        "SELECT tags FROM #nested WHERE id = 2 SETTINGS input_format_null_as_default = 1")))
                .isEqualTo("[]");
    }

    /** Only MySQL 9 has vectors, so this writes one as a job does. */
    @Test
    void aNullVectorStaysNullInSilver() {
        python("#vectors", """
                catalog.create_namespace(name.split(".")[0])
                rows = pyarrow.table({"id": [1, 2], "v": pyarrow.array([[0.5], None], pyarrow.list_(pyarrow.float32()))})
                catalog.create_table(name, rows.schema).append(rows, snapshot_properties={"tarn.commit": "1"})
                """);
        layers.silver("copy", List.of("id"), "SELECT id, v, t.v AS w, arraySlice(v, 2) AS rest FROM #vectors t");

        assertThat(layers.refresh("copy").warnings()).isEmpty();
        assertThat(python("#copy", "print(catalog.load_table(name).scan().to_arrow().to_pylist())"))
                .contains(
                        "{'id': 1, 'v': [0.5], 'w': [0.5], 'rest': []}", "{'id': 2, 'v': None, 'w': None, 'rest': []}");
    }

    private List<List<String>> stagedLoads(String layer) {
        try (var state = new StateCopy(URI.create(tarn.environment().get("TARN_POSTGRES_URL")))) {
            return state.query("SELECT id FROM staged_loads WHERE stream = 'layer/%s'".formatted(layer));
        }
    }

    private String python(String table, String program) {
        return Commands.run(Python.against(tarn, "-c", """
                import os, sys, pyarrow
                from pyiceberg.catalog.rest import RestCatalog
                catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                name = sys.argv[1]
                """ + program, layers.named(table)))
                .succeeded();
    }
}
