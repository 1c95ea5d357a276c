package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the browser tests in {@code console/test}, which leave pictures in {@code console/target/screenshots}. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ConsoleTest {
    @Test
    void aNewUserGetsFromNothingToAVerifiedLakeWithAGoldTable() {
        var source = Rig.mysql().newDatabase();
        source.execute(
                "CREATE TABLE scratch (id INT PRIMARY KEY)",
                "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40))",
                """
                CREATE TABLE orders (id INT PRIMARY KEY, placed DATE, `order status` ENUM('new', 'paid', 'shipped', 'returned'),
                  total DECIMAL(10,2), tracking BIGINT, note VARCHAR(40))""",
                """
                INSERT INTO orders WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 1000)
                SELECT n, '2026-01-01' + INTERVAL n DIV 10 DAY, 1 + n % 4, 10, 9007199254740993, '<img src=x onerror=alert(1)>'
                FROM s""");
        var bucket = new Bucket().put("towns.json", "{\"town\": \"Oslo\", \"people\": 717710}\noops\n");
        String topic = Rig.kafka().newTopic(1);
        Rig.kafka().send(topic, 0, "{\"page\": \"/pricing\"}");
        try (var tarn = Rig.newTarn().start()) {
            tarn.api().put("connections", "landing", Bucket.connectionDefinition());
            tarn.api()
                    .put(
                            "connections",
                            "events",
                            Map.of("type", "kafka", "brokers", Rig.kafka().brokers()));
            browse(tarn, source, Map.of("SPEC", "tour.spec.ts", "PREFIX", bucket.path(), "TOPIC", topic));
        }
    }

    @Test
    void aThousandTablesAreCopiedBrowsedAndQueriedByKeyboard() {
        var source = Rig.mysql()
                .newDatabase(IntStream.range(0, 1000)
                        .mapToObj(
                                "CREATE TABLE t_%1$04d (only_in_%1$d INT PRIMARY KEY); INSERT INTO t_%1$04d VALUES (1)"
                                        ::formatted)
                        .toArray(String[]::new));
        try (var tarn = Rig.newTarn().start()) {
            tarn.api().put("connections", "source", source.server().connectionDefinition());
            browse(tarn, source, Map.of("SPEC", "many-tables.spec.ts"));
        } finally {
            source.execute("DROP DATABASE " + source.name());
        }
    }

    private static void browse(TarnProcess tarn, SourceDatabase source, Map<String, String> settings) {
        var link = Pattern.compile("/#login=\\S+").matcher(tarn.run("login").succeeded());
        assertThat(link.find()).isTrue();
        var browser = new ProcessBuilder(Rig.PROJECT.resolve("console/run").toString(), "test");
        browser.environment().putAll(settings);
        browser.environment()
                .putAll(Map.of(
                        "TARN_URL",
                        tarn.url(),
                        "LOGIN_PATH",
                        link.group(),
                        "MYSQL_PORT",
                        Integer.toString(source.server().port()),
                        "MYSQL_USER",
                        Mysql.USER,
                        "MYSQL_PASSWORD",
                        Mysql.PASSWORD,
                        "MYSQL_DATABASE",
                        source.name()));

        assertThat(Commands.run(browser).succeeded()).contains("1 passed");
    }
}
