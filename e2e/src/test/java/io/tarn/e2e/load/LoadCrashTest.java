package io.tarn.e2e.load;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.load.LoadStatus;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** All three routes run at once while their sources change, and Tarn is killed whenever one of them is in mid-run. */
class LoadCrashTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int KILLS = Integer.getInteger("kills", 6);
    private static final int RECORDS_IN_STEP = 200;

    private final Random random = new Random(SEED);
    private final AtomicInteger steps = new AtomicInteger();
    private final AtomicBoolean isFeeding = new AtomicBoolean(true);

    @Test
    void eachRouteEndsWithExactlyItsSourcesRows() throws IOException {
        var kafka = Rig.kafka();
        var topic = kafka.newTopic(3);
        var shop =
                Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (-1, 0)");
        try (var tarn = Rig.newTarn().start();
                var sales = new Sales(
                        tarn,
                        Rig.clickHouse(),
                        "CREATE TABLE @.t (id Int64) PARTITION BY id % 3 ORDER BY id",
                        "CREATE TABLE @.messages AS @.t")) {
            tarn.api().put("connections", "events", Map.of("type", "kafka", "brokers", kafka.brokers()));
            var job = tarn.replicate(shop, Map.of("commit_interval", "1s"));
            var into = "into: {connection: outside, table: " + sales.load.name();
            var loads = List.of(
                    sales.load.define(sales.yaml("format: jsonl", "", "on_error: dead_letter")
                            .replace("1d", "10ms")),
                    new Load(tarn)
                            .define("from: {connection: events, topic: %s}\n%s.messages}\ninterval: 10ms"
                                    .formatted(topic, into)),
                    new Load(tarn)
                            .define(
                                    "from: {connection: lake, table: %s}\n%s.rows, create: true}\nkey: id\ninterval: 10ms"
                                            .formatted(job.lakeTable("t"), into)));
            var feeding = CompletableFuture.runAsync(() -> feed(sales.bucket, topic, shop), Thread::startVirtualThread);

            try {
                for (int kill = 0; kill < KILLS; kill++) {
                    awaitRandomMomentInRun(loads.get(kill % loads.size()));
                    tarn.kill();
                    tarn.start();
                }
            } finally {
                isFeeding.set(false);
            }
            feeding.join();
            kafka.restart();
            job.sync();
            loads.forEach(load -> await().ignoreExceptions().until(() -> load.sync() != null));

            long records = (long) steps.get() * RECORDS_IN_STEP;
            var counts = "SELECT count(), uniqExact(id), max(id) + 1 FROM @.";
            assertThat(List.of(sales.rows(counts + "t"), sales.rows(counts + "messages")))
                    .as("seed %d", SEED)
                    .containsOnly(List.of(records + "|" + records + "|" + records));
            assertThat(sales.rows("SELECT count(), uniqExact(origin) FROM @.t_dead_letters"))
                    .containsExactly(steps + "|" + steps);
            assertThat(Rig.clickHouse().query(sales.load.named("SELECT * FROM @.rows ORDER BY id")))
                    .isEqualTo(shop.query("SELECT * FROM t ORDER BY id"));
            assertThat(loads.subList(0, 2))
                    .allSatisfy(load -> assertThat(load.status().rows()).isEqualTo(records));
            assertThat(sales.tables()).noneMatch(name -> name.startsWith("_tarn"));
        }
    }

    private void awaitRandomMomentInRun(Load load) {
        long runs = load.status().runs();
        var patience = await().pollInterval(Duration.ofMillis(5));
        patience.until(load::status, status -> status.runs() > runs && status.state() == LoadStatus.State.RUNNING);
        var lastRun = requireNonNull(load.status().lastRun());
        var moment = Instant.now().plusMillis((long) (random.nextDouble() * Math.min(1, lastRun.seconds()) * 1000));
        patience.until(() -> Instant.now().isAfter(moment));
    }

    private void feed(Bucket bucket, String topic, SourceDatabase shop) {
        await().forever().pollInterval(Duration.ofMillis(100)).until(() -> {
            int step = steps.getAndIncrement();
            var records = IntStream.range(step * RECORDS_IN_STEP, (step + 1) * RECORDS_IN_STEP)
                    .mapToObj("{\"id\": %d}"::formatted)
                    .toList();
            bucket.put(UUID.randomUUID() + ".json", String.join("\n", records) + "\noops");
            Rig.kafka().send(records.stream().map(record -> new ProducerRecord<>(topic, record, record)));
            shop.execute(
                    "INSERT INTO t VALUES (%d, 0)".formatted(step),
                    "UPDATE t SET n = n + 1 WHERE id % 5 = " + step % 5,
                    "DELETE FROM t WHERE id = " + step / 3 * 2);
            return !isFeeding.get();
        });
    }
}
