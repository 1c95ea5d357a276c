package io.tarn.e2e.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.server.Ports;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** A Kafka broker in a child JVM, on loopback. It has a plain listener, one for SASL over TLS, and one for clients' certificates. */
public final class Kafka implements AutoCloseable {
    public static final String USER = "loader";

    /** With the characters that a JAAS line gives a meaning. */
    public static final String PASSWORD = "pa\"ss\\word; x";

    private static final String STORE_PASSWORD = "for-tests";

    private final Path folder;
    private final int plainPort = Ports.free();
    private final int saslPort = Ports.free();
    private final int certificatePort = Ports.free();
    private final KeyStore.PrivateKeyEntry identity;
    private final Admin admin;
    private final KafkaProducer<String, String> producer;
    private Process broker;

    public Kafka(Path folder) throws IOException, GeneralSecurityException {
        this.folder = folder;
        identity = makeIdentity();
        Files.writeString(folder.resolve("server.properties"), settings());
        Commands.run(java(
                        "kafka.tools.StorageTool",
                        "format",
                        "-t",
                        Uuid.randomUuid().toString(),
                        "-c",
                        "server.properties"))
                .succeeded();
        broker = launch();
        admin = Admin.create(client(Map.of()));
        producer = producer(Map.of("linger.ms", "20", "batch.size", "500000"));
    }

    public String brokers() {
        return Ports.LOOPBACK + ":" + plainPort;
    }

    public String saslBrokers() {
        return Ports.LOOPBACK + ":" + saslPort;
    }

    public String certificateBrokers() {
        return Ports.LOOPBACK + ":" + certificatePort;
    }

    /** Self-signed, in PEM. The broker shows it, and takes it from clients. */
    public String certificate() throws GeneralSecurityException {
        return pem("CERTIFICATE", identity.getCertificate().getEncoded());
    }

    public String privateKey() {
        return pem("PRIVATE KEY", identity.getPrivateKey().getEncoded());
    }

    public String newTopic(int partitions) {
        var topic = Rig.newName("topic");
        admin(client -> client.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all());
        return topic;
    }

    public <T> T admin(Function<Admin, KafkaFuture<T>> request) {
        return request.apply(admin).toCompletionStage().toCompletableFuture().join();
    }

    public void send(String topic, int partition, @Nullable String... values) {
        send(Stream.of(values).map(value -> new ProducerRecord<>(topic, partition, null, value)));
    }

    /** Returns once the broker has them all. */
    public void send(Stream<ProducerRecord<String, String>> messages) {
        var failure = new AtomicReference<@Nullable Exception>();
        messages.forEach(message -> {
            var _ = producer.send(message, (_, refusal) -> failure.compareAndSet(null, refusal));
        });
        producer.flush();
        assertThat(failure.get()).isNull();
    }

    public KafkaProducer<String, String> producer(Map<String, String> settings) {
        return new KafkaProducer<>(client(settings), new StringSerializer(), new StringSerializer());
    }

    /** With SIGKILL. */
    public void restart() throws IOException {
        broker.destroyForcibly().onExit().join();
        broker = launch();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        broker.destroyForcibly().onExit().join();
    }

    private Map<String, Object> client(Map<String, String> settings) {
        var all = new HashMap<String, Object>(settings);
        all.putAll(Map.of("bootstrap.servers", brokers(), "enable.metrics.push", "false"));
        return all;
    }

    private Process launch() throws IOException {
        var log = Rig.log(folder.getFileName().toString());
        var process = Commands.start(java("kafka.Kafka", "server.properties")
                .redirectErrorStream(true)
                .redirectOutput(Redirect.to(log.toFile())));
        await("Kafka's start")
                .atMost(Duration.ofMinutes(3))
                .until(() -> !process.isAlive() || Files.readString(log).contains("Kafka Server started"));
        assertThat(process.isAlive()).as("Kafka is running: see %s", log).isTrue();
        return process;
    }

    private String settings() {
        return """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@%1$s:%2$d
                controller.listener.names=CONTROLLER
                listeners=CONTROLLER://%1$s:%2$d,PLAINTEXT://%3$s,SASL_SSL://%4$s,SSL://%5$s
                listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL
                log.dirs=data
                num.network.threads=1
                num.io.threads=2
                log.cleaner.dedupe.buffer.size=4000000
                broker.session.timeout.ms=5000
                broker.heartbeat.interval.ms=500
                auto.create.topics.enable=false
                group.initial.rebalance.delay.ms=0
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                ssl.keystore.location=identity.p12
                ssl.keystore.password=%6$s
                ssl.truststore.location=identity.p12
                ssl.truststore.password=%6$s
                ssl.client.auth=required
                sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
                listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%7$s="%8$s";
                listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
                """.formatted(
                        Ports.LOOPBACK,
                        Ports.free(),
                        brokers(),
                        saslBrokers(),
                        certificateBrokers(),
                        STORE_PASSWORD,
                        USER,
                        PASSWORD.replace("\\", "\\\\\\\\").replace("\"", "\\\\\""));
    }

    private KeyStore.PrivateKeyEntry makeIdentity() throws IOException, GeneralSecurityException {
        var keytool = new ProcessBuilder(
                Rig.jdkProgram("keytool"), "-genkeypair", "-keystore", "identity.p12", "-storepass", STORE_PASSWORD);
        keytool.command()
                .addAll(List.of(
                        "-alias", "kafka", "-keyalg", "EC", "-dname", "CN=kafka", "-ext", "san=ip:" + Ports.LOOPBACK));
        Commands.run(keytool.directory(folder.toFile())).succeeded();
        return (KeyStore.PrivateKeyEntry)
                KeyStore.getInstance(folder.resolve("identity.p12").toFile(), STORE_PASSWORD.toCharArray())
                        .getEntry("kafka", new KeyStore.PasswordProtection(STORE_PASSWORD.toCharArray()));
    }

    private ProcessBuilder java(String... arguments) throws IOException {
        var java = new ProcessBuilder(Rig.jdkProgram("java"), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
                .directory(folder.toFile());
        java.command().addAll(List.of(arguments));
        java.environment().put("CLASSPATH", SideProject.classPath("kafka"));
        return java;
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(bytes));
    }
}
