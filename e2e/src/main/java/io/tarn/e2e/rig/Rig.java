package io.tarn.e2e.rig;

import static java.util.Objects.requireNonNull;

import io.tarn.cli.serve.Lifetime;
import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.cli.server.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * The real servers that end-to-end tests share. Each starts on first use and stops with the JVM.
 *
 * <pre>{@code
 * SourceDatabase shop = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)");
 * try (Job job = Rig.tarn().replicate(shop, Map.of("commit_interval", "1s"))) {
 *     shop.execute("INSERT INTO t VALUES (1)");
 *     job.assertLakeEqualsMysql();
 * }
 * }</pre>
 */
public final class Rig {
    /** The project's top folder. */
    public static final Path PROJECT = project();

    private static final Lifetime LIFETIME = new Lifetime();
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final Map<Object, CompletableFuture<? extends AutoCloseable>> SHARED = new ConcurrentHashMap<>();
    private static final Path SCRATCH = scratch();

    static {
        // A wait fails only for what does not come, not for a slow machine or for another test's stray thread.
        Awaitility.setDefaultTimeout(Duration.ofMinutes(2));
        Awaitility.doNotCatchUncaughtExceptionsByDefault();
    }

    private Rig() {}

    /** A MySQL in the zone +05:30, of the version that {@code TARN_TEST_MYSQL} names. Equal flags give the same one. */
    public static Mysql mysql(String... flags) {
        return shared(Mysql.class, List.of(flags), () -> Mysql.forTests(newFolder("mysql"), List.of(flags)));
    }

    /** A running Tarn for tests that neither stop it nor change its settings. */
    public static TarnProcess tarn() {
        return shared(TarnProcess.class, "tarn", () -> newTarn().start());
    }

    /** A Tarn of the caller's own, not started yet. Its PostgreSQL and ClickHouse run outside it, so it restarts fast. */
    public static TarnProcess newTarn() {
        return new TarnProcess(newFolder("tarn")).withOutsideServers();
    }

    public static EmbeddedPostgres postgres() {
        return shared(
                EmbeddedPostgres.class,
                "postgres",
                () -> new EmbeddedPostgres(newFolder("postgres"), "fsync=off", "max_connections=300"));
    }

    /** Makes an empty database, and returns its URL in the form of {@code TARN_POSTGRES_URL}. */
    public static String newPostgresDatabase() {
        String name = newName("tarn");
        try (Connection connection = DriverManager.getConnection(
                        postgres().jdbcUrl(), EmbeddedPostgres.USER, postgres().password());
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return postgres().url(name);
    }

    public static OutsideClickHouse clickHouse() {
        return shared(OutsideClickHouse.class, "clickhouse", () -> new OutsideClickHouse(newFolder("clickhouse")));
    }

    public static Kafka kafka() {
        return shared(Kafka.class, "kafka", () -> new Kafka(newFolder("kafka")));
    }

    /** A MinIO that can encrypt on the server, with the KMS key {@code test-key}. */
    public static EmbeddedMinio minio() {
        String key = "test-key:" + Base64.getEncoder().encodeToString(new byte[32]);
        return shared(
                EmbeddedMinio.class,
                "minio",
                () -> new EmbeddedMinio(newFolder("minio"), Map.of("MINIO_KMS_SECRET_KEY", key)));
    }

    /** An empty folder that is deleted when the JVM ends. */
    public static Path newFolder(String prefix) {
        try {
            return Files.createDirectory(SCRATCH.resolve(newName(prefix)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Such as {@code java} or {@code keytool}, of the JDK that runs this. */
    public static String jdkProgram(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static String newName(String prefix) {
        return prefix + NAMES.incrementAndGet();
    }

    private static <T extends AutoCloseable> T shared(Class<T> type, Object key, Callable<T> starter) {
        return type.cast(
                SHARED.computeIfAbsent(key, _ -> LIFETIME.start(starter)).join());
    }

    /** A log file in {@code e2e/target/logs}, in a folder of this JVM's, since tests run in two. */
    public static Path log(String name) {
        try {
            return Files.createDirectories(
                            PROJECT.resolve("e2e/target/logs/" + System.getProperty("tarn.test.fork", "1")))
                    .resolve(name + ".log");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path scratch() {
        try {
            Path folder = Files.createTempDirectory("tarn-test");
            LIFETIME.keep(() -> PrivateFiles.deleteTree(folder));
            LIFETIME.keep(Rig::stopRemainingChildren);
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A run that is cut off leaves its own servers running, and a MySQL that loses its folder logs without end. */
    private static void stopRemainingChildren() {
        List<ProcessHandle> children = ProcessHandle.current().descendants().toList();
        children.forEach(ProcessHandle::destroy);
        CompletableFuture.allOf(children.stream().map(ProcessHandle::onExit).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, 20, TimeUnit.SECONDS)
                .join();
        Stream.concat(children.stream(), ProcessHandle.current().descendants()).forEach(ProcessHandle::destroyForcibly);
    }

    private static Path project() {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.isRegularFile(folder.resolve("tarn"))) {
            folder = requireNonNull(folder.getParent(), "the rig must run inside the project's folder");
        }
        return folder;
    }
}
