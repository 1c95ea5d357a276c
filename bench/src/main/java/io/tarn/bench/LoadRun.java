package io.tarn.bench;

import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.TextTable;
import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.OutsideClickHouse;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Times loads from S3 and Kafka against what ClickHouse does alone, into the same table, and compares their rows. */
final class LoadRun implements AutoCloseable {
    private static final int ORDERS = 4_000_000;
    private static final int OBJECTS = 16;
    private static final int MESSAGES = 5_000_000;
    private static final int PARTITIONS = 4;

    private static final String ORDER_FIELDS =
            "order_id Int64, customer_email String, ordered_at DateTime, status String, items Array(Tuple(quantity Int64, price Float64))";
    private static final String FLAT_FIELDS =
            "order_id Int64, customer_email String, ordered_at DateTime, status String, quantity Int64, price Float64";
    private static final String ORDER_ROWS = """
            SELECT number, concat('user', number % 99991, '@example.com'), 1700000000 + number, ['new', 'paid', 'sent'][number % 3 + 1],""";
    private static final String ITEMS =
            "arrayMap(i -> (1 + (i + number) % 5, (number * 7 + i) % 10000 / 100), range(number % 3 + 1))";
    private static final String FLAT_ITEM = "1 + number % 5, number * 7 % 10000 / 100";
    private static final String TOTALS =
            "(order_id Int64, customer_id String, ordered_at DateTime, net_total Float64) ORDER BY order_id";
    private static final String VIEW_FIELDS = "(viewtime Int64, pageid String, userid String)";
    private static final String VIEWS_SQL = "SELECT viewtime, pageid, userid FROM %s WHERE pageid != 'Page_3'";

    private final TarnProcess tarn =
            new TarnProcess(Rig.newFolder("bench")).throughScript().start();
    private final OutsideClickHouse clickHouse = Rig.clickHouse();
    private final List<List<String>> report = new ArrayList<>();
    private final double scale;
    private final int runs;

    enum Source {
        JSONL,
        JSONL_GZ,
        CSV,
        TSV,
        PARQUET,
        KAFKA;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }

    LoadRun(double scale, int runs) {
        this.scale = scale;
        this.runs = runs;
        tarn.api().put("connections", "target", clickHouse.connectionDefinition());
    }

    /** @param sources empty for all */
    String measure(List<Source> sources) {
        for (Source source : sources.isEmpty() ? List.of(Source.values()) : sources) {
            switch (source) {
                case JSONL, JSONL_GZ -> fromS3("jsonl", source, "JSONEachRow");
                case CSV -> fromS3("csv", source, "CSVWithNames");
                case TSV -> fromS3("tsv", source, "TSVWithNames");
                case PARQUET -> fromS3("parquet", source, "Parquet");
                case KAFKA -> fromKafka();
            }
        }
        return TextTable.of(List.of("SOURCE", "RECORDS", "TARN S", "CLICKHOUSE ALONE S", "TARN'S SPEED"), report);
    }

    @Override
    public void close() {
        tarn.close();
    }

    private void fromS3(String format, Source extension, String clickHouseFormat) {
        tarn.api().put("connections", "files", Bucket.connectionDefinition());
        boolean flat = extension == Source.CSV || extension == Source.TSV;
        var sql = "SELECT order_id, lower(hex(MD5(customer_email))) AS customer_id, ordered_at, %s AS net_total FROM "
                .formatted(flat ? "quantity * price" : "arraySum(item -> item.quantity * item.price, items)");
        int orders = (int) (ORDERS * scale);
        var bucket = new Bucket();
        Function<String, String> objects = name -> "s3('%s/%s/%s.%s', '%s', '%s', '%s', '%s')"
                .formatted(
                        Rig.minio().endpoint(),
                        bucket.name(),
                        name,
                        extension,
                        EmbeddedMinio.ACCESS_KEY,
                        Rig.minio().secretKey(),
                        clickHouseFormat,
                        flat ? FLAT_FIELDS : ORDER_FIELDS);
        clickHouse.execute("INSERT INTO FUNCTION %s PARTITION BY intDiv(order_id * %d, %d) %s"
                .formatted(
                        objects.apply("{_partition_id}"),
                        OBJECTS,
                        orders,
                        ORDER_ROWS + (flat ? FLAT_ITEM : ITEMS) + " FROM numbers(" + orders + ")"));
        compare(
                "s3, " + extension,
                orders,
                TOTALS,
                "from: {connection: files, path: '%s', format: %s}\nsql: %ssource"
                        .formatted(bucket.path(), format, sql),
                () -> clickHouse.execute("INSERT INTO t " + sql + objects.apply("*")));
    }

    private void fromKafka() {
        int messages = (int) (MESSAGES * scale);
        var kafka = Rig.kafka();
        var topic = kafka.newTopic(PARTITIONS);
        kafka.send(IntStream.range(0, messages)
                .mapToObj(id -> new ProducerRecord<>(
                        topic,
                        id % PARTITIONS,
                        null,
                        "{\"viewtime\":" + (1_700_000_000_000L + id) + ",\"userid\":\"User_" + id % 99_991
                                + "\",\"pageid\":\"Page_" + id % 100 + "\"}")));
        tarn.api().put("connections", "events", Map.of("type", "kafka", "brokers", kafka.brokers()));
        var wanted = Long.toString(
                IntStream.range(0, messages).filter(id -> id % 100 != 3).count());
        compare(
                "kafka",
                messages,
                VIEW_FIELDS + " ORDER BY viewtime",
                "from: {connection: events, topic: %s}\nsql: %s".formatted(topic, VIEWS_SQL.formatted("source")),
                () -> {
                    var queue = Rig.newName("queue");
                    // By default, the last block would wait 7.5 s. Four consumers are no faster on two cores.
                    clickHouse.execute(
                            "CREATE TABLE %s %s ENGINE = Kafka('%s', '%s', '%1$s', 'JSONEachRow') SETTINGS kafka_num_consumers = 2, kafka_thread_per_consumer = 1, kafka_flush_interval_ms = 500, kafka_poll_timeout_ms = 100, kafka_max_block_size = 3000000"
                                    .formatted(queue, VIEW_FIELDS, kafka.brokers(), topic),
                            "CREATE MATERIALIZED VIEW %s_view TO t AS %s".formatted(queue, VIEWS_SQL.formatted(queue)));
                    await().atMost(Duration.ofMinutes(5))
                            .pollInterval(Duration.ofMillis(50))
                            .until(() -> first("SELECT sum(rows) FROM system.parts WHERE table = 't' AND active")
                                    .equals(wanted));
                });
    }

    /** Each side gets one run to warm up. */
    private void compare(String source, long records, String table, String definition, Runnable alone) {
        var results = new HashSet<String>();
        var ours = new ArrayList<Double>();
        var theirs = new ArrayList<Double>();
        for (int run = 0; run <= runs; run++) {
            try (var load = new Load(tarn)) {
                ours.add(seconds(
                        table,
                        results,
                        () -> load.define(definition + "\ninto: {connection: target, table: default.t}\ninterval: once")
                                .sync()));
            }
            theirs.add(seconds(table, results, alone));
            System.err.printf(
                    Locale.ROOT,
                    "%s: Tarn %.2f s, ClickHouse alone %.2f s%n",
                    source,
                    ours.getLast(),
                    theirs.getLast());
        }
        if (results.size() > 1) {
            throw new IllegalStateException("the rows from %s differ: %s".formatted(source, results));
        }
        double tarnSeconds = Report.median(ours.subList(1, ours.size()), seconds -> seconds);
        double aloneSeconds = Report.median(theirs.subList(1, theirs.size()), seconds -> seconds);
        report.add(List.of(String.format(
                        Locale.ROOT,
                        "%s|%,d|%.2f|%.2f|%.2fx",
                        source,
                        records,
                        tarnSeconds,
                        aloneSeconds,
                        aloneSeconds / tarnSeconds)
                .split("\\|")));
    }

    private double seconds(String table, Set<String> results, Runnable load) {
        clickHouse.execute("CREATE OR REPLACE TABLE t " + table);
        long start = System.nanoTime();
        load.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        results.add(first("SELECT toString((count(), sum(cityHash64(*)))) FROM t"));
        clickHouse
                .query("SELECT name FROM system.tables WHERE startsWith(name, 'queue') ORDER BY name DESC")
                .forEach(queue -> clickHouse.execute("DROP TABLE " + queue.getFirst()));
        return seconds;
    }

    private String first(String query) {
        return clickHouse.query(query).getFirst().getFirst();
    }
}
