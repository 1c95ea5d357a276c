package io.tarn.cli.clickhouse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** ClickHouse's engine in a child JVM, on loopback. It ends with this process, and is started again if it dies. */
public final class EmbeddedClickHouse implements AutoCloseable {
    /** The read-only login for BI tools. */
    public static final String BI_USER = "bi";

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedClickHouse.class);
    private static final Duration START_LIMIT = Duration.ofMinutes(2);
    /** The engine would sit out every idle connection. Its tables survive a kill. */
    private static final Duration STOP_LIMIT = Duration.ofSeconds(1);

    private static final Duration RESTART_PAUSE = Duration.ofSeconds(1);

    private final Path library;
    private final EngineFolder folder;
    private final @Nullable Path warehouse;
    private Process engine;
    private boolean closed;

    private EmbeddedClickHouse(Path library, EngineFolder folder, @Nullable Path warehouse) throws IOException {
        this.warehouse = warehouse == null ? null : Files.createDirectories(warehouse.toAbsolutePath());
        this.library = library;
        this.folder = folder;
        engine = launch();
    }

    /**
     * Returns once the engine answers.
     *
     * @param warehouse the folder of lake files that it may read, if they are local
     */
    public static EmbeddedClickHouse start(Path libchdb, Path folder, @Nullable Path warehouse) {
        try {
            var clickHouse = new EmbeddedClickHouse(
                    libchdb.toAbsolutePath(), EngineFolder.prepare(folder.toAbsolutePath()), warehouse);
            clickHouse.awaitListening();
            if (!Sandbox.isAvailable()) {
                LOG.warn(
                        "This kernel lacks Landlock, so ClickHouse's login '{}' can read every file that Tarn can. Give it to admins only.",
                        BI_USER);
            }
            Thread.ofVirtual().name("clickhouse-watch").start(clickHouse::restartWheneverItDies);
            return clickHouse;
        } catch (IOException | InterruptedException e) {
            throw new TarnException(
                    ErrorCode.CLICKHOUSE_ERROR, "cannot start ClickHouse in %s: %s".formatted(folder, e), e);
        }
    }

    public ClickHouseSettings settings() {
        return new ClickHouseSettings(
                URI.create("http://127.0.0.1:" + folder.port()), "tarn", folder.adminPassword(), true);
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            engine.getOutputStream().close();
            if (!engine.waitFor(STOP_LIMIT)) {
                engine.destroyForcibly().waitFor();
            }
        } catch (IOException | InterruptedException e) {
            engine.destroyForcibly();
        }
    }

    private Process launch() throws IOException {
        // It holds secrets, which must stay outside the sandbox. query-service attaches the catalog again.
        Files.deleteIfExists(folder.path().resolve("data/metadata/" + ClickHouseSettings.LAKE_DATABASE + ".sql"));
        var command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-Xmx32m",
                        "-Xss8m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-cp",
                        ownClassPath(),
                        EngineHost.class.getName(),
                        library.toString(),
                        folder.path().toString(),
                        Integer.toString(folder.port()))
                // The engine reads a local warehouse only if it lies under the working directory.
                .directory(folder.path().getRoot().toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.log().toFile());
        if (warehouse != null) {
            command.command().add(warehouse.toString());
        }
        command.environment().clear();
        // Without it, the JVM cannot open a path with letters outside ASCII.
        command.environment().put("LC_ALL", "C.UTF-8");
        // Else its S3 client may ask the cloud's metadata address for a region.
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return command.start();
    }

    private static String ownClassPath() {
        var location = EngineHost.class.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(location.toString())).toString();
    }

    private void awaitListening() throws IOException, InterruptedException {
        var engine = current();
        var deadline = Instant.now().plus(START_LIMIT);
        while (!isListening()) {
            if (engine.waitFor(Duration.ofMillis(20)) || Instant.now().isAfter(deadline)) {
                engine.destroyForcibly();
                throw new IOException(Files.readString(folder.log()).strip());
            }
        }
    }

    private boolean isListening() {
        try (var _ = new Socket(InetAddress.getLoopbackAddress(), folder.port())) {
            return true;
        } catch (IOException notYet) {
            return false;
        }
    }

    private void restartWheneverItDies() {
        try {
            int status;
            do {
                status = current().waitFor();
                Thread.sleep(RESTART_PAUSE);
            } while (restartUnlessClosed(status));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized Process current() {
        return engine;
    }

    private synchronized boolean restartUnlessClosed(int status) {
        if (closed) {
            return false;
        }
        try {
            LOG.warn(
                    "ClickHouse ended with status {}, and starts again. {}",
                    status,
                    Files.readString(folder.log()).strip());
            engine = launch();
        } catch (IOException e) {
            LOG.error("Cannot start ClickHouse again", e);
        }
        return true;
    }
}
