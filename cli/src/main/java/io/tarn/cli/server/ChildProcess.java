package io.tarn.cli.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarn.cli.tool.Resources;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server that runs under {@code guard.sh}, and so never outlives Tarn. */
final class ChildProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(30);
    private static final int LOG_LINES_SHOWN = 12;

    private final String name;
    private final Path log;
    private final Process guard;
    private volatile boolean closed;

    /** Succeeds once the server accepts clients. */
    interface Probe {
        void run() throws IOException, SQLException;
    }

    /** @param folder for the lock and the log */
    ChildProcess(String name, Path folder, String stopSignal, ProcessBuilder server) throws IOException {
        this.name = name;
        log = folder.resolve("server.log");
        if (Files.exists(log)) {
            Files.move(log, folder.resolve("previous.log"), StandardCopyOption.REPLACE_EXISTING);
        }
        String script = Resources.text(ChildProcess.class, "guard.sh");
        List<String> command = new ArrayList<>(List.of("bash", "-c", script, "guard", folder + "/pid", stopSignal));
        command.addAll(server.command());
        guard = server.command(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
    }

    void awaitReady(Probe probe) throws IOException {
        Instant deadline = Instant.now().plus(START_LIMIT);
        while (true) {
            try {
                probe.run();
                break;
            } catch (IOException | SQLException notYet) {
                if (!guard.isAlive() || Instant.now().isAfter(deadline)) {
                    throw failure(notYet);
                }
                LockSupport.parkNanos(Duration.ofMillis(25).toNanos());
            }
        }
        var _ = guard.onExit().thenRun(() -> {
            if (!closed) {
                LOG.error("{} stopped unexpectedly. See {}, and restart Tarn.", name, log);
            }
        });
    }

    /** For a program that ends by itself, such as one that prepares a data folder. */
    void awaitSuccess() throws IOException {
        if (guard.onExit().join().exitValue() != 0) {
            throw failure(null);
        }
    }

    private TarnException failure(@Nullable Exception cause) throws IOException {
        close();
        List<String> lines = Files.readAllLines(log, ISO_8859_1);
        String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
        return new TarnException(
                ErrorCode.UNAVAILABLE, "%s did not start. %s ends with:%n%s".formatted(name, log, tail), cause);
    }

    @Override
    public void close() {
        closed = true;
        try {
            guard.getOutputStream().close();
            if (!guard.waitFor(STOP_LIMIT)) {
                guard.descendants().forEach(ProcessHandle::destroyForcibly);
                // Until the guard has reaped the server, a new one would take it for alive.
                guard.waitFor(STOP_LIMIT);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
