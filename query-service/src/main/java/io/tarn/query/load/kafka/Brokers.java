package io.tarn.query.load.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.tarn.common.definition.KafkaConnection;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.kafka.admin.KafkaAdminClient;
import io.vertx.kafka.admin.TopicDescription;
import io.vertx.kafka.client.consumer.KafkaReadStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * The Kafka cluster of a connection. Its readers join no consumer group: Tarn assigns the partitions and keeps the
 * offsets, so no rebalance can take a partition away or move its offset.
 */
public final class Brokers implements AutoCloseable {
    private static final Map<String, String> READING = Map.of(
            "enable.auto.commit", "false",
            "auto.offset.reset", "none",
            "allow.auto.create.topics", "false",
            "isolation.level", "read_committed",
            "max.poll.records", "20000",
            "max.partition.fetch.bytes", Integer.toString(2 << 20),
            "receive.buffer.bytes", "-1",
            // A fetch that waits at the end of one partition holds up the reader's next.
            "fetch.max.wait.ms", "10");

    private final Vertx vertx;
    private final KafkaConnection connection;
    private final KafkaAdminClient admin;
    private final Queue<KafkaReadStream<ByteBuffer, ByteBuffer>> idle = new ConcurrentLinkedQueue<>();

    public Brokers(Vertx vertx, KafkaConnection connection) {
        this.vertx = vertx;
        this.connection = connection;
        admin = asking(() -> KafkaAdminClient.create(vertx, settings()));
    }

    public List<String> topics() {
        return asking(() -> answer(admin.listTopics())).stream().sorted().toList();
    }

    Optional<TopicDescription> describe(String topic) {
        return asking(() -> {
            try {
                return Optional.ofNullable(
                        answer(admin.describeTopics(List.of(topic))).get(topic));
            } catch (UnknownTopicOrPartitionException _) {
                return Optional.empty();
            }
        });
    }

    /** Lends a reader to work that may wait for it. */
    <T> T reading(Function<KafkaReadStream<ByteBuffer, ByteBuffer>, T> work) {
        return asking(() -> {
            var reader = requireNonNullElseGet(idle.poll(), this::newReader);
            try {
                return work.apply(reader);
            } finally {
                idle.add(reader);
            }
        });
    }

    @Override
    public void close() {
        idle.forEach(KafkaReadStream::close);
        admin.close(1);
    }

    private KafkaReadStream<ByteBuffer, ByteBuffer> newReader() {
        var settings = new HashMap<String, Object>(settings());
        settings.putAll(READING);
        return KafkaReadStream.create(vertx, settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
    }

    private Map<String, String> settings() {
        var settings = new HashMap<>(Map.of(
                "bootstrap.servers", connection.brokers(),
                "enable.metrics.push", "false",
                "metric.reporters", "",
                "request.timeout.ms", "10000",
                "default.api.timeout.ms", "15000",
                "security.protocol",
                        (connection.sasl() == null ? "" : "SASL_") + (connection.tls() ? "SSL" : "PLAINTEXT")));
        if (connection.sasl() != null) {
            settings.put("sasl.mechanism", connection.sasl().toUpperCase(Locale.ROOT));
            settings.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.%s required username=%s password=%s;"
                            .formatted(
                                    connection.sasl().equals("plain")
                                            ? "plain.PlainLoginModule"
                                            : "scram.ScramLoginModule",
                                    quoted(requireNonNull(connection.user())),
                                    quoted(
                                            connection.password() == null
                                                    ? ""
                                                    : connection.password().clearText())));
        }
        if (connection.tlsCa() != null) {
            settings.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.certificates", connection.tlsCa()));
        }
        if (connection.tlsCert() != null) {
            settings.putAll(Map.of(
                    "ssl.keystore.type",
                    "PEM",
                    "ssl.keystore.certificate.chain",
                    connection.tlsCert(),
                    "ssl.keystore.key",
                    connection.tlsKey() == null ? "" : connection.tlsKey().clearText()));
        }
        return settings;
    }

    /** The admin client wraps its failures. */
    private static <T> T answer(Future<T> reply) {
        return reply.recover(failure -> Future.failedFuture(
                        failure instanceof CompletionException
                                ? requireNonNullElse(failure.getCause(), failure)
                                : failure))
                .await();
    }

    private static String quoted(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    private <T> T asking(Supplier<T> request) {
        try {
            return request.get();
        } catch (OffsetOutOfRangeException e) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "Kafka no longer has the offsets %s.".formatted(e.offsetOutOfRangePartitions()));
        } catch (AuthenticationException | AuthorizationException e) {
            throw new TarnException(
                    ErrorCode.SOURCE_ACCESS_DENIED,
                    "Kafka at %s refused (%s). Check the connection's user, password and certificates, and what the user may read."
                            .formatted(connection.brokers(), e.getMessage()));
        } catch (KafkaException e) {
            throw new TarnException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    "Kafka at %s cannot be read (%s). Check that it is running, and the connection's brokers, tls and sasl."
                            .formatted(
                                    connection.brokers(),
                                    requireNonNullElse(e.getCause(), e).getMessage()));
        }
    }
}
