package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A program that stands for a container. It can be ended and started again, and logs to {@code e2e/target/logs}. */
public final class Container implements AutoCloseable {
    private final String name;
    private final List<String> command;
    private final Map<String, String> environment;
    private final BooleanSupplier healthy;
    private final Path log;
    private @Nullable Process process;

    /** @param environment all that it gets, but for the path */
    public Container(String name, List<String> command, Map<String, String> environment, BooleanSupplier healthy)
            throws IOException {
        this.name = name;
        this.command = command;
        this.environment = environment;
        this.healthy = healthy;
        log = Rig.log(name);
        Files.writeString(log, "");
    }

    /** Does not wait for it. */
    public void start() {
        var builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().putAll(environment);
        process = Commands.start(builder);
    }

    public void awaitHealthy() {
        await(name + "'s health")
                .atMost(Duration.ofMinutes(5))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(300))
                .failFast(() -> assertThat(isRunning())
                        .as("%s is running:%n%s", name, log())
                        .isTrue())
                .until(healthy::getAsBoolean);
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    public ProcessHandle handle() {
        return requireNonNull(process).toHandle();
    }

    /** Sends SIGTERM, and waits for the end. */
    public void stop() {
        requireNonNull(process).destroy();
        process.onExit().orTimeout(2, TimeUnit.MINUTES).join();
    }

    /** Sends SIGKILL, and waits for the end. */
    @Override
    public void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    public String log() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    @Override
    public String toString() {
        return name;
    }
}
