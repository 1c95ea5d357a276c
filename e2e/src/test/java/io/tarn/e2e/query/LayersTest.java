package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.query.LayerStatus.Method;
import io.tarn.common.query.LayerStatus.State;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {
    private static final String ORDERS = "SELECT id, user_id, status, amount FROM @orders";
    private static final Map<String, Object> TOTALS = Map.of(
            "kind",
            "gold",
            "from",
            "#orders",
            "dimensions",
            List.of("status", "user_id"),
            "measures",
            new TreeMap<>(Map.of("amount", "sum(amount)", "buyers", "count(DISTINCT user_id)", "mean", "avg(amount)")));

    private final TarnProcess tarn = Rig.tarn();
    private Layers layers;

    @BeforeEach
    void copyShop() {
        var job = tarn.replicate(Rig.mysql().newDatabase("""
                CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, status VARCHAR(9), amount DECIMAL(8,2), day DATE, photo BLOB);
                INSERT INTO orders VALUES (1, 1, 'new', 10, '1950-01-01', x'ff'), (2, 1, 'paid', 20, '2200-01-01', NULL),
                  (3, 2, 'paid', 60, NULL, NULL), (4, 2, 'paid', 10, '2020-02-02', NULL)"""));
        job.sync();
        layers = new Layers(job);
    }

    @AfterEach
    void deleteAll() {
        layers.close();
    }

    @Test
    void aCommitFlowsThroughSilverToGoldWhoseRollupIsExact() {
        layers.silver("orders", List.of("id"), ORDERS);
        layers.put("totals", TOTALS);
        layers.refresh("totals");
        layers.change(
                "BEGIN; INSERT INTO orders (id, user_id, status, amount) VALUES (5, 1, 'new', 50); DELETE FROM orders WHERE id = 4; COMMIT");

        await().pollInterval(Duration.ofMillis(20))
                .until(() -> layers.status("totals").state() == State.CURRENT);
        assertThat(layers.sql("SELECT * FROM #totals WHERE status = 'new'"))
                .containsExactly(List.of("new", "1", "60.00", "1", "30"));
        assertThat(layers.api().rollup(layers.id("totals"), List.of()).text())
                .containsExactly(List.of("140.00", "2", "35"));
        var status = layers.status("totals");
        assertThat(status.lastRefresh().method()).isEqualTo(Method.INCREMENTAL);
        assertThat(status.snapshots().values())
                .map(Object::toString)
                .isEqualTo(layers.sql(
                                "SELECT snapshot_id FROM tarn.snapshots WHERE is_current AND namespace || '.' || table = '#orders'")
                        .getFirst());
        assertThat(layers.status("orders").lastRefresh().rows()).isEqualTo(2);
        assertThat(new Http(tarn).asBiTool(status.rollupSql())).isEqualTo("new\t60\t1\t30\npaid\t80\t2\t40");
        assertThat(tarn.run("compare", layers.id("totals")).succeeded()).containsPattern("buyers +2 +2 +2");
        assertThatThrownBy(() -> layers.api().rollup(layers.id("totals"), List.of("day")))
                .hasMessageContaining("by 'day'");
        assertThatThrownBy(() -> layers.api().delete("layers", layers.id("orders")))
                .hasMessageContaining("is read by");
    }

    @Test
    void silverOfManyTypesIsAPartitionedTableThatPyIcebergReads() {
        layers.put("typed", Map.of("kind", "silver", "key", List.of("id"), "partition", "/{day, month}", "sql", """
                SELECT id, day, photo, toLowCardinality(status) AS status, amount * 2 AS twice, toUInt64(id) AS big, id > 1 AND true AS flag,
                  toDateTime(id, 'UTC') AS at, [[user_id, NULL], []] AS lists FROM @orders"""));
        layers.refresh("typed");
        layers.change("UPDATE orders SET user_id = 7 WHERE id = 1");
        assertThat(layers.refresh("typed").lastRefresh().method()).isEqualTo(Method.INCREMENTAL);

        assertThat(readWithPyIceberg("typed"))
                .contains("1 1950-01-01 b'\\xff' new 20.00 1 False 1970-01-01 00:00:01+00:00 [[7, None], []] month");
    }

    @Test
    void structsAndMapsSurviveUpdatesAndCompaction() {
        layers.silver("nested", List.of("id"), """
                SELECT id, CAST((status, [amount]), 'Tuple(`the status` Nullable(String), amounts Array(Nullable(Decimal(8, 2))))') AS named,
                  mapFilter((k, v) -> id != 2, map('user', (user_id, map(1, status)), 'none', (NULL, map()))) AS deep,
                  arrayMap(n -> (n, day), range(toUInt8(ifNull(id, 0) - 1))) AS pairs FROM @orders""");
        layers.refresh("nested");
        var compactions =
                "SELECT count() FROM tarn.snapshots WHERE namespace || '.' || table = '#nested' AND operation = 'replace'";
        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            layers.change(
                    "INSERT INTO orders (id, user_id, status) SELECT max(id) + 1, 1, 'more' FROM orders; UPDATE orders SET user_id = user_id + 1 WHERE id = 3");
            layers.refresh("nested");
            return !layers.sql(compactions).equals(List.of(List.of("0")));
        });

        var values =
                "SELECT id, named.1, named.2, deep['user'].1, deep['user'].2, mapKeys(deep), arrayMap(pair -> toString(pair.2), pairs) FROM %s ORDER BY id";
        assertThat(layers.sql(values.formatted("#nested")))
                .isEqualTo(layers.sql(values.formatted("(" + layers.sqlOf("nested") + ")")));
        assertThat(readWithPyIceberg("nested"))
                .contains(
                        "1 {'the status': 'new', 'amounts': [Decimal('10.00')]} [('user', {'field_1': 1, 'field_2': [(1, 'new')]}), ('none', {'field_1': None, 'field_2': []})] []");
    }

    @Test
    void whatCannotBeProvedIsRebuiltAndTheStatusSaysWhy() {
        var reasons = Map.of(
                "SELECT id, sum(amount) OVER (ORDER BY id) AS running FROM @orders", "sum",
                "SELECT id FROM @orders ORDER BY amount DESC, id LIMIT 2", "LIMIT",
                "SELECT id FROM @orders WHERE day < today()", "today()",
                "SELECT id FROM @orders WHERE day < CURRENT_DATE", "CURRENT_DATE()",
                "SELECT id FROM @orders WHERE id IN (SELECT user_id FROM @orders)", "subquery");
        reasons.forEach((sql, why) -> {
            layers.silver("hard", List.of("id"), sql);
            layers.refresh("hard");
            layers.change("UPDATE orders SET amount = amount + 7 * id, user_id = 5 - user_id");
            var last = layers.assertEqualsItsSql("hard").lastRefresh();
            assertThat(last.method()).isEqualTo(Method.REBUILD);
            assertThat(last.reason()).contains(why);
        });
    }

    @Test
    void aCountIsALongAndAHashKeepsAllItsBits() {
        layers.silver("counts", List.of("status"), "SELECT status, count() AS n FROM @orders GROUP BY status");
        layers.silver("hashes", List.of("id"), "SELECT id, cityHash64(id) AS hash FROM @orders");
        layers.assertEqualsItsSql("hashes");
        layers.assertEqualsItsSql("counts");
        assertThat(layers.sql("SELECT max(n) / 2 FROM #counts")).containsExactly(List.of("1.5"));
    }

    @Test
    void aKeyThatComesToRepeatLeavesTheOldRowsUntilItIsMended() {
        layers.silver("one", List.of("user_id"), "SELECT user_id, amount FROM @orders WHERE status = 'new'");
        layers.refresh("one");
        layers.change("UPDATE orders SET status = 'new' WHERE id = 2");

        assertThatThrownBy(() -> layers.refresh("one")).hasMessageContainingAll("KEY_NOT_UNIQUE", "2 rows have (1)");
        assertThat(layers.status("one").state()).isEqualTo(State.FAILED);
        assertThat(layers.sql("SELECT * FROM #one")).containsExactly(List.of("1", "10.00"));

        layers.change("DELETE FROM orders WHERE id = 1");
        assertThat(layers.assertEqualsItsSql("one").state()).isEqualTo(State.CURRENT);
    }

    @Test
    void layersRefreshOnRequestOrOnAnInterval() {
        layers.put("manual", Map.of("kind", "gold", "sql", "SELECT count() AS n FROM @orders", "refresh", "manual"));
        layers.put("timed", Map.of("kind", "silver", "sql", "SELECT n * 2 AS n FROM #manual", "refresh", "200ms"));
        layers.refresh("timed");
        layers.change("DELETE FROM orders WHERE id = 1");

        assertThat(layers.status("manual").state()).isEqualTo(State.BEHIND);
        assertThat(layers.status("manual").lagSeconds()).isPositive();
        assertThat(layers.sql("SELECT n FROM #manual")).containsExactly(List.of("4"));
        layers.refresh("manual");
        await().until(() -> layers.sql("SELECT n FROM #timed").equals(List.of(List.of("6"))));
    }

    @Test
    void goldKeepsItsOrderPartitionsAndTimeToLive() {
        layers.put(
                "recent",
                Map.of(
                        "kind",
                        "gold",
                        "sql",
                        "SELECT id, day, status FROM @orders",
                        "order_by",
                        "day, id",
                        "partition_by",
                        "status",
                        "ttl",
                        "day + INTERVAL 1 YEAR"));
        layers.refresh("recent");
        assertThat(layers.sql("SELECT id FROM #recent ORDER BY id")).containsExactly(List.of("2"), List.of("3"));
        assertThat(layers.sql(
                                "SELECT sorting_key, partition_key FROM system.tables WHERE database = splitByChar('.', '#')[1] AND name = 'recent'")
                        .getFirst())
                .satisfiesExactly(
                        order -> assertThat(order).contains("day, id"),
                        partition -> assertThat(partition).contains("status"));
    }

    @Test
    void aRollupIsRefusedWhileTheTableIsOfAnEarlierDefinition() {
        layers.silver("orders", List.of("id"), ORDERS);
        layers.put("totals", TOTALS);
        layers.refresh("totals");
        var edited = new HashMap<String, Object>(TOTALS);
        edited.putAll(Map.of("paused", true, "where", "amount > 0"));
        layers.put("totals", edited);

        assertThatThrownBy(() -> layers.api().rollup(layers.id("totals"), List.of()))
                .hasMessageContaining("earlier definition");
    }

    @Test
    void readersSeeWholeStatesWhileLayersChangeAndAreRedefined() {
        layers.silver("orders", List.of("id"), ORDERS);
        layers.put("totals", TOTALS);
        layers.refresh("totals");
        var changes = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 12; round++) {
                layers.change("UPDATE orders SET amount = amount + IF(id = 1, 3, -1), status = 's%d'".formatted(round));
                if (round % 4 == 0) {
                    layers.silver(
                            "orders", List.of("id"), ORDERS.replace("amount", "amount, %d AS round".formatted(round)));
                }
                layers.refresh("totals");
            }
        });
        while (!changes.isDone()) {
            Stream.of("#totals", "#totals", "#orders")
                    .parallel()
                    .forEach(table -> assertThat(layers.sql("SELECT sum(amount) FROM " + table))
                            .containsExactly(List.of("100.00")));
        }
        changes.join();
        assertThat(layers.sql("SELECT max(round) FROM #orders")).containsExactly(List.of("8"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"silver", "gold"})
    void aTableMovesWithItsDefinitionAndOutlivesItsLayerUntilItIsDropped(String kind) {
        var api = layers.api();
        for (String table : List.of("#first", "#second")) {
            api.put(
                    "layers",
                    layers.id("moving"),
                    Map.of("kind", kind, "table", layers.named(table), "sql", layers.named(ORDERS)));
            layers.refresh("moving");
        }
        api.delete("layers", layers.id("moving"));

        assertThat(layers.sql("SHOW TABLES LIKE '#%'")).containsExactly(List.of(layers.named("#second")));
        assertRefused("other", Map.of("table", "#second"), "TABLE_NOT_OWNED");
        assertRefused("moving", Map.of("table", "#third"), "a deleted layer");
        api.call("DELETE", "/layers/" + layers.id("moving") + "?drop=true", null);
        assertThat(layers.sql("SHOW TABLES LIKE '#%'")).isEmpty();
    }

    @Test
    void aLayerThatChangesItsKindLeavesNoTableBehind() {
        int tables = 0;
        for (String kind : List.of("silver", "gold", "silver")) {
            var table = "#turn" + tables++;
            layers.put("turning", Map.of("kind", kind, "table", table, "sql", ORDERS));
            layers.refresh("turning");

            assertThat(layers.sql("SHOW TABLES LIKE '#%'")).containsExactly(List.of(layers.named(table)));
        }
    }

    @Test
    void badDefinitionsAreRefusedAndOverwriteNothing() {
        layers.silver("orders", List.of("id"), ORDERS);
        layers.put("totals", TOTALS);
        layers.refresh("totals");

        assertRefused("orders", Map.of("sql", "SELECT id FROM @orders GROUP id id"), "INVALID_SQL");
        assertRefused("orders", Map.of("sql", "SELECT id FROM @nothing"), "nothing, which is neither");
        assertRefused("orders", Map.of("sql", "SELECT nope FROM @orders"), "UNKNOWN_COLUMN");
        assertRefused("orders", Map.of("sql", "SELECT status FROM #totals"), "cycle");
        assertRefused("orders", Map.of("key", List.of("user_id")), "KEY_NOT_UNIQUE");
        assertRefused("orders", Map.of("key", List.of("nope")), "cannot have 'nope'");
        assertRefused("orders", Map.of("partition", "/{status, month}"), "INVALID_PARTITION");
        assertRefused("orders", Map.of("sql", "SELECT file('/etc/hosts') AS f"), "FORBIDDEN");
        assertRefused("orders", Map.of("sql", "SELECT NULL AS nothing"), "column 'nothing'");
        assertRefused("other", Map.of("table", "#totals"), "is the table of layer");
        assertRefused("other", Map.of("table", "@orders", "sql", "SELECT 1 AS n"), "TABLE_NOT_OWNED");
        assertRefused("other", Map.of("table", "@orders", "sql", "SELECT 1 AS n", "kind", "gold"), "TABLE_NOT_OWNED");
        assertRefused("other", Map.of("kind", "gold", "order_by", "nope"), "nope");
        assertRefused("other", Map.of("kind", "gold", "ttl", "1) SETTINGS x = (1"), "brackets");

        assertThat(layers.assertEqualsItsSql("orders").refreshes()).isEqualTo(1);
    }

    /** The row with the id 1, then the table's partition transforms. */
    private String readWithPyIceberg(String name) {
        return Commands.run(Python.against(tarn, "-c", """
                import os, sys
                from pyiceberg.catalog.rest import RestCatalog
                table = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"]).load_table(sys.argv[1])
                print(*table.scan(row_filter="id = 1").to_arrow().to_pylist()[0].values(), *(field.transform for field in table.spec().fields))
                """, layers.named("#" + name)))
                .succeeded();
    }

    private void assertRefused(String name, Map<String, ?> changes, String why) {
        var definition = new HashMap<String, Object>(Map.of("kind", "silver", "sql", ORDERS));
        definition.putAll(changes);
        assertThatThrownBy(() -> layers.put(name, definition)).hasMessageContaining(why);
    }
}
