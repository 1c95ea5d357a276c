package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class LoadCommandsTest {
    private static final List<String> LOADS = List.of("net_totals", "pageviews", "orders_hot");

    @Test
    void applyStartsAllThreeKindsAndStatusListsThem() throws IOException {
        var tarn = Rig.tarn();
        var shop = Rig.mysql().newDatabase("CREATE TABLE orders (id INT PRIMARY KEY)", "INSERT INTO orders VALUES (1)");
        Rig.clickHouse()
                .execute(
                        "CREATE DATABASE sales_db",
                        "CREATE TABLE sales_db.order_totals (order_id String, customer_id String, net_total Float64) ORDER BY order_id");
        new Bucket("raw")
                .put(
                        "orders/1.json",
                        "{\"order_id\": \"A1\", \"customer_email\": \"a\", \"items\": [{\"quantity\": 2, \"price\": 1.25}]}");
        tarn.api().put("connections", "sales", Rig.clickHouse().connectionDefinition());
        tarn.api().put("connections", "landing", Bucket.connectionDefinition());
        try (var job = tarn.replicate(shop)) {
            var file = Files.writeString(Rig.newFolder("loads").resolve("loads.yaml"), """
                    connections:
                      clicks: {type: kafka, brokers: "%s"}
                    loads:
                      net_totals:
                        from: {connection: landing, path: "s3://raw/orders/", format: jsonl}
                        into: {connection: sales, table: sales_db.order_totals}
                        start_from: beginning
                        interval: 1m
                        parallelism: 4
                        map_columns: by_name
                        sql: >
                          SELECT order_id, lower(hex(MD5(customer_email))) AS customer_id,
                                 arraySum(item -> item.quantity * item.price, items) AS net_total
                          FROM source
                      pageviews:
                        from: {connection: clicks, topic: pageviews, format: json}
                        into: {connection: clickhouse, table: web.pageviews, create: true}
                        sql: SELECT viewtime, pageid, userid FROM source WHERE pageid != 'Page_3'
                      orders_hot:
                        from: {connection: lake, table: %s}
                        into: {connection: clickhouse, table: hot.orders, create: true}
                        interval: once
                    """.formatted(
                            Rig.kafka().brokers(), job.lakeTable("orders")));

            tarn.run("apply", file.toString()).succeeded();
            Rig.kafka()
                    .admin(admin -> admin.createTopics(List.of(new NewTopic("pageviews", 1, (short) 1)))
                            .all());
            Rig.kafka()
                    .send(
                            "pageviews",
                            0,
                            "{\"viewtime\": 1, \"pageid\": \"Page_3\", \"userid\": \"U\"}",
                            "{\"viewtime\": 2, \"pageid\": \"Page_1\", \"userid\": \"U\"}");

            await().untilAsserted(() -> assertThat(tarn.api().loads())
                    .filteredOn(load -> LOADS.contains(load.name()))
                    .hasSameSizeAs(LOADS)
                    .allMatch(load -> load.status().rows() == 1));
            assertThat(tarn.run("status").succeeded())
                    .containsPattern("orders_hot .* hot.orders +done +1")
                    .containsPattern("pageviews .* current +1");
            assertThat(Rig.clickHouse().query("SELECT * FROM sales_db.order_totals"))
                    .hasToString("[[A1, 0cc175b9c0f1b6a831c399e269772661, 2.5]]");
            assertThat(tarn.api().sql("SELECT * FROM web.pageviews, hot.orders").text())
                    .hasToString("[[2, Page_1, U, 1]]");
        } finally {
            tarn.api().loads().forEach(load -> tarn.api().delete("loads", load.name()));
        }
    }
}
