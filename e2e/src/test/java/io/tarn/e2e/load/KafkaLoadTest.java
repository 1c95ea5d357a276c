package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.load.LoadStatus.State;
import io.tarn.e2e.rig.Kafka;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KafkaLoadTest {
    private final Kafka kafka = Rig.kafka();
    private final TarnProcess tarn = Rig.tarn();
    private final String topic = kafka.newTopic(2);
    private final Load load = new Load(tarn);

    @BeforeEach
    void connect() {
        tarn.api().put("connections", "events", Map.of("type", "kafka", "brokers", kafka.brokers()));
    }

    @AfterEach
    void stop() {
        load.close();
    }

    @Test
    void committedMessagesArriveFromOldAndNewPartitionsWhileAGroupRebalances() {
        kafka.send(topic, 0, id(1), "{\n  \"id\": 2\n}\n");
        define("", "sql: SELECT id, _partition, _offset, _key FROM source").sync();
        try (var producer = kafka.producer(Map.of("transactional.id", topic));
                var member = new KafkaConsumer<>(
                        Map.of("bootstrap.servers", kafka.brokers(), "group.id", topic),
                        new StringDeserializer(),
                        new StringDeserializer())) {
            member.subscribe(List.of(topic));
            await().until(() -> member.poll(Duration.ofMillis(50)) != null
                    && !member.assignment().isEmpty());
            kafka.admin(admin -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3)))
                    .all());
            producer.initTransactions();
            producer.beginTransaction();
            var _ = producer.send(new ProducerRecord<>(topic, 2, "undone", id(99)));
            producer.flush();
            producer.abortTransaction();
            producer.beginTransaction();
            var _ = producer.send(new ProducerRecord<>(topic, 2, "é", id(3)));
            producer.commitTransaction();
        }

        await().until(() -> load.status().rows() == 3);
        assertThat(tarn.api().sql(load.named("SELECT * FROM @.t ORDER BY id")).text())
                .hasToString("[[1, 0, 0, NULL], [2, 0, 1, NULL], [3, 2, 2, é]]");
    }

    @Test
    void badMessageStopsTheLoadAtItsOffsetUntilDeadLettersAreOn() {
        kafka.send(topic, 1, id(1), "oops", null, id(2));
        define("", "");

        assertThatThrownBy(load::sync)
                .hasMessageContaining("topic %s, partition 1, offset 1: it is not one JSON object".formatted(topic));
        assertThat(load.status().behind()).isEqualTo(4);
        var status = define("skip_tombstones: true", "on_error: dead_letter").sync();

        assertThat(ids()).containsExactly("1", "2");
        assertThat(status.deadLetters()).isOne();
        assertThat(status.offsets()).containsEntry("1", 4L);
    }

    @Test
    void keyThatIsNotTextIsABadRecordOnlyIfTheSqlNamesIt() {
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.brokers()), new ByteArraySerializer(), new StringSerializer())) {
            var _ = producer.send(new ProducerRecord<>(topic, 0, new byte[] {-1}, id(1)));
        }
        define("", "sql: SELECT id, _key FROM source");

        assertThatThrownBy(load::sync).hasMessageContainingAll("partition 0, offset 0", "UTF-8");
        define("", "sql: SELECT id, _offset FROM source").sync();
        assertThat(ids()).containsExactly("1");
    }

    @Test
    void loadThatRetentionHasPassedStopsUntilItIsGivenAnOffset() {
        kafka.send(topic, 0, id(1));
        define("", "").sync();
        load.post("pause");
        kafka.send(topic, 0, id(2), id(3), id(4));
        await().until(() -> Objects.equals(load.status().behind(), 3L));
        kafka.admin(admin -> admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all());
        load.post("resume");

        assertThatThrownBy(load::sync).hasMessageContaining("partition 0 has lost the offsets 1 to 2 to retention");
        assertThat(load.status().state()).isEqualTo(State.FAILED);
        define("offsets: {0: 3}", "").sync();
        kafka.send(topic, 0, id(5));
        define("offsets: {0: 3}", "parallelism: 1").sync();
        assertThat(ids()).containsExactly("1", "4", "5");
    }

    @Test
    void startingNowLeavesOutWhatWasThere() {
        kafka.send(topic, 0, id(1));
        define("", "start_from: now");
        kafka.send(topic, 0, id(2));
        load.sync();

        assertThat(ids()).containsExactly("2");
    }

    @Test
    void tableFilledFromIcebergGoesOnFromATimeWithNoGapOrOverlap() {
        long cut = System.currentTimeMillis() - 60_000;
        kafka.send(Stream.of(1, 3, 2, 4).map(id -> new ProducerRecord<>(topic, 0, cut + id - 3, null, id(id))));
        var shop = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
        try (var job = tarn.replicate(shop);
                var history = new Load(tarn)) {
            define("", "after: %s\nstart_from: %s".formatted(history.name(), Instant.ofEpochMilli(cut)));
            assertThatThrownBy(load::sync).hasMessageContaining("is not done yet");
            job.sync();
            history.define(
                            "from: {connection: lake, table: %s}\ninto: {connection: clickhouse, table: %s.t, create: true}\ninterval: once"
                                    .formatted(job.lakeTable("t"), load.name()))
                    .sync();
            load.sync();

            assertThat(ids()).containsExactly("1", "2", "3", "4");
        }
    }

    @Test
    void saslAndTlsLogInAndWrongOnesAreRefusedUnshown() throws GeneralSecurityException {
        var scram = new UserScramCredentialUpsertion(
                "scrammer", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), "scrambled");
        kafka.admin(admin -> admin.alterUserScramCredentials(List.of(scram)).all());
        var plain = Map.of(
                "type",
                "kafka",
                "brokers",
                kafka.saslBrokers(),
                "tls_ca",
                kafka.certificate(),
                "user",
                Kafka.USER,
                "password",
                Kafka.PASSWORD);
        kafka.send(topic, 0, id(1));
        define("", "");
        int sent = 1;
        for (var connection : List.of(
                plain,
                with(plain, Map.of("sasl", "scram-sha-512", "user", "scrammer", "password", "scrambled")),
                Map.of(
                        "type",
                        "kafka",
                        "brokers",
                        kafka.certificateBrokers(),
                        "tls_ca",
                        kafka.certificate(),
                        "tls_cert",
                        kafka.certificate(),
                        "tls_key",
                        kafka.privateKey()))) {
            tarn.api().put("connections", "events", connection);
            kafka.send(topic, 0, id(++sent));
            assertThat(load.sync().rows()).isEqualTo(sent);
        }

        assertThatThrownBy(() ->
                        tarn.api().put("connections", "wrong", with(plain, Map.of("password", "not-this-one"))))
                .hasMessageContaining("SOURCE_ACCESS_DENIED")
                .hasMessageNotContaining("not-this-one");
        assertThatThrownBy(() -> tarn.api()
                        .put(
                                "connections",
                                "wrong",
                                Map.of("type", "kafka", "brokers", kafka.saslBrokers(), "tls", true, "user", "x")))
                .hasMessageContaining("SSL handshake failed");
        assertThat(tarn.log()).doesNotContain("not-this-one", "scrambled");
    }

    private Load define(String from, String more) {
        return load.define(
                "from: {connection: events, topic: %s, %s}\ninto: {connection: clickhouse, table: '@.t', create: true}\n%s"
                        .formatted(topic, from, more));
    }

    private List<String> ids() {
        return tarn.api().sql(load.named("SELECT id FROM @.t ORDER BY id")).text().stream()
                .map(List::getFirst)
                .toList();
    }

    private static String id(int id) {
        return "{\"id\": %d}".formatted(id);
    }

    private static Map<String, String> with(Map<String, String> connection, Map<String, String> changes) {
        var changed = new HashMap<>(connection);
        changed.putAll(changes);
        return changed;
    }
}
