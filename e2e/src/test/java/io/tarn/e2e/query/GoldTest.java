package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.query.LayerStatus.Method;
import io.tarn.e2e.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GoldTest {
    private Layers layers;

    @BeforeEach
    void copyShop() {
        var shop = Rig.mysql().newDatabase("""
                CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, status VARCHAR(9), amount DECIMAL(8,2), at DATETIME);
                INSERT INTO orders VALUES (1, 1, 'new', 10, '2020-01-01'), (2, 1, 'paid', 20, '2020-01-01'),
                  (3, 2, 'paid', 60, NULL), (4, 2, 'paid', 10, '2020-02-02'), (5, 3, NULL, 5, NULL)""");
        layers = new Layers(Rig.tarn()
                .replicate(
                        shop,
                        Map.of(
                                "tables",
                                Map.of("orders", Map.of("partition", "/{status, identity}/{user_id, identity}")))));
        layers.change();
    }

    @AfterEach
    void deleteAll() {
        layers.close();
    }

    @Test
    void aPlainGroupingIsRefreshedByGroupsAndRollsUp() {
        for (String sql : List.of(
                "SELECT avg(amount) AS mean, status, COUNT(*), count(DISTINCT user_id) AS buyers FROM @orders GROUP BY status",
                "SELECT avg(o.amount) AS mean, o.status, toDate(at) AS day FROM @orders o WHERE id > 0 GROUP BY 2, day ORDER BY mean",
                "SELECT avg(amount) AS mean, toDate(at), round(sum(id) / count(), 1) AS other FROM @orders GROUP BY ALL")) {
            define("plain", sql);
            layers.change("UPDATE orders SET amount = amount + 1, user_id = user_id + 1 WHERE id IN (2, 5)");

            assertThat(layers.assertEqualsItsSql("plain").lastRefresh().method())
                    .as(sql)
                    .isEqualTo(Method.INCREMENTAL);
            assertThat(layers.api().sql(layers.named("SELECT * FROM #plain")).columns())
                    .isEqualTo(layers.api().sql(layers.named(sql)).columns());
            assertThat(layers.api()
                            .rollup(layers.id("plain"), List.of())
                            .text()
                            .getFirst()
                            .getFirst())
                    .isEqualTo(layers.sql("SELECT avg(amount) FROM @orders")
                            .getFirst()
                            .getFirst());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT status, count() AS n FROM @orders GROUP BY status HAVING n > 1       | HAVING
            SELECT status, count() AS n FROM @orders GROUP BY status, user_id           | just the columns that it selects
            SELECT user_id % 2 AS id, count() AS n FROM @orders WHERE id = 1 GROUP BY id | name 'id' in another expression
            SELECT user_id, sum(amount) / user_id AS n FROM @orders GROUP BY ALL        | plain aggregates
            """)
    void anyOtherIsRebuiltAndSaysWhy(String sql, String why) {
        define("other", sql);
        layers.change("UPDATE orders SET user_id = 3 WHERE id = 3");

        assertThat(layers.assertEqualsItsSql("other").lastRefresh().reason()).contains(why);
        assertThatThrownBy(() -> layers.api().rollup(layers.id("other"), List.of()))
                .hasMessageContaining(why);
    }

    @Test
    void aGroupedJoinIsRebuiltButRollsUp() {
        define(
                "joined",
                "SELECT a.status AS status, uniqExact(b.id) AS n FROM @orders a JOIN @orders b ON a.user_id = b.user_id GROUP BY status");
        layers.change("DELETE FROM orders WHERE id = 5");

        assertThat(layers.assertEqualsItsSql("joined").lastRefresh().reason()).contains("join");
        assertThat(layers.api().rollup(layers.id("joined"), List.of()).text()).containsExactly(List.of("4"));
    }

    @Test
    void changesMayFallInAnyPartitionWhateverTheLastOnesDid() {
        var sql = "SELECT status, user_id, sum(amount) AS total FROM @orders GROUP BY status, user_id";
        layers.put("parts", Map.of("kind", "gold", "sql", sql, "partition_by", "status", "refresh", "manual"));
        layers.refresh("parts");
        for (String change : List.of(
                "UPDATE orders SET amount = 1 WHERE id = 3",
                "UPDATE orders SET amount = 2 WHERE id = 2",
                "UPDATE orders SET amount = 3 WHERE id = 1",
                "UPDATE orders SET status = 'paid' WHERE id IN (1, 5)",
                "DELETE FROM orders WHERE id = 4",
                "DELETE FROM orders WHERE user_id = 1",
                "INSERT INTO orders (id) VALUES (6)")) {
            layers.change(change);
            assertThat(layers.assertEqualsItsSql("parts").lastRefresh().method())
                    .as(change)
                    .isEqualTo(Method.INCREMENTAL);
        }
        layers.change("ALTER TABLE orders RENAME COLUMN amount TO old, ADD amount INT DEFAULT 7");
        layers.assertEqualsItsSql("parts");
        layers.change("INSERT INTO orders (id, user_id, status) VALUES (7, 2, 'paid')");
        assertThat(layers.assertEqualsItsSql("parts").lastRefresh().method()).isEqualTo(Method.INCREMENTAL);
    }

    @Test
    void theStatesOfALargeFileAreKeptUntilRowsAreDeletedFromIt() {
        var sql = """
                SELECT status, uniqExact(id % 700) AS ids, avg(amount) AS mean, max(at) AS latest, sum(DISTINCT amount) AS prices,
                  quantileExact(0.9)(id) AS high, count(*) FILTER (WHERE amount > 3) AS dear
                FROM @orders WHERE id != 1001 GROUP BY status""";
        layers.change("SET cte_max_recursion_depth = 20000; " + """
                INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 13000)
                SELECT i, 1, 'paid', i % 7, NULL FROM n""");
        define("large", sql);
        var tables = "SELECT name FROM system.tables WHERE name LIKE 'states %s %%'".formatted(layers.id("large"));
        var http = new Http(Rig.tarn());
        var ids = new AtomicInteger(100);
        Runnable addsOne = () -> {
            layers.change("INSERT INTO orders VALUES (%d, 1, 'paid', %1$d, NULL)".formatted(ids.incrementAndGet()));
            assertThat(layers.assertEqualsItsSql("large").lastRefresh().method())
                    .isEqualTo(Method.INCREMENTAL);
        };
        var patiently = await().pollInSameThread().atMost(Duration.ofMinutes(2));

        var first = patiently.until(
                () -> {
                    addsOne.run();
                    return http.asBiTool(tables);
                },
                name -> !name.isEmpty());
        addsOne.run();
        layers.change("DELETE FROM orders WHERE id BETWEEN 12000 AND 12500");
        patiently.until(() -> {
            addsOne.run();
            return !http.asBiTool(tables).contains(first);
        });
        addsOne.run();

        layers.api().call("POST", "/layers/" + layers.id("large") + "/pause", null);
        layers.api().call("POST", "/layers/" + layers.id("large") + "/reset", null);
        assertThat(http.asBiTool(tables)).isEmpty();
    }

    @Test
    void aTableThatSomeoneRenamedIsTheirs() {
        define("mine", "SELECT count() AS n FROM @orders");
        new Http(Rig.tarn()).asClickHouseAdmin(layers.named("RENAME TABLE #mine TO #theirs"));
        layers.change("DELETE FROM orders WHERE id = 1");

        layers.assertEqualsItsSql("mine");
        assertThat(layers.sql("SELECT n FROM #theirs")).containsExactly(List.of("5"));
    }

    @Test
    void aTableThatWasDroppedBetweenTwoUpdatesIsBuiltAgain() {
        define("lost", "SELECT status, sum(amount) AS total FROM @orders GROUP BY status");
        var change = "UPDATE orders SET amount = amount + 1 WHERE id = 1";
        layers.change(change);
        assertThat(layers.refresh("lost").lastRefresh().method()).isEqualTo(Method.INCREMENTAL);
        layers.change(change);

        new Http(Rig.tarn()).asClickHouseAdmin(layers.named("DROP TABLE #lost"));

        assertThat(layers.assertEqualsItsSql("lost").lastRefresh().method()).isEqualTo(Method.REBUILD);
    }

    @Test
    void droppingALayerDropsTheCopyThatAKilledInstanceLeft() {
        var http = new Http(Rig.tarn());
        var copy = "_tarn_aside.`%s @killed`".formatted(layers.id("gone"));
        define("kept", "SELECT count() AS n FROM @orders");
        http.asClickHouseAdmin("CREATE TABLE " + copy + layers.named(" CLONE AS #kept"));

        layers.api().call("DELETE", "/layers/" + layers.id("gone") + "?drop=true", null);

        assertThatThrownBy(() -> http.asClickHouseAdmin("DESCRIBE " + copy)).hasMessageContaining("UNKNOWN_TABLE");
    }

    private void define(String name, String sql) {
        layers.put(name, Map.of("kind", "gold", "sql", sql, "refresh", "manual"));
        layers.refresh(name);
    }
}
