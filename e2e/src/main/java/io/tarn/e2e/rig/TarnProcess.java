package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.Tarn;
import io.tarn.cli.clickhouse.EmbeddedClickHouse;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.common.service.ClickHouseSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tarn as a child process, in a time zone far from UTC. It keeps its home and ports from start to start. */
public final class TarnProcess implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    /** Tests are short and share few cores, so they gain nothing from the optimizing compiler. */
    private static final List<String> QUICK_JVM = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private final Path home;
    private final Path log;
    private final int port = Ports.free();
    private final int catalogPort = Ports.free();
    private final String token = UUID.randomUUID().toString();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> javaOptions = new ArrayList<>(QUICK_JVM);
    private @Nullable EmbeddedClickHouse clickHouse;
    private @Nullable Process process;
    private boolean throughScript;

    /** With embedded servers, as a user gets it. Its log goes to {@code e2e/target/logs}. */
    public TarnProcess(Path home) {
        this.home = home;
        log = Rig.log(home.getFileName().toString());
        try {
            Files.writeString(log, "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        with(Map.of(
                "TARN_HOME",
                home.toString(),
                "TARN_TOKEN",
                token,
                "TARN_PORT",
                Integer.toString(port),
                "TARN_CATALOG_PORT",
                Integer.toString(catalogPort),
                "TZ",
                "America/St_Johns",
                "LC_ALL",
                "C.UTF-8",
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    }

    TarnProcess withOutsideServers() {
        CompletableFuture<String> postgres = CompletableFuture.supplyAsync(Rig::newPostgresDatabase);
        clickHouse = EmbeddedClickHouse.start(Tool.libchdb(), clickHouseFolder(), home.resolve("warehouse"));
        ClickHouseSettings settings = clickHouse.settings();
        String login = settings.user() + ":" + settings.password().clearText();
        return with(Map.of(
                "TARN_POSTGRES_URL",
                postgres.join(),
                "TARN_CLICKHOUSE_URL",
                "http://" + login + "@" + settings.url().getAuthority()));
    }

    /** Sets variables for later starts. */
    public TarnProcess with(Map<String, String> variables) {
        environment.putAll(variables);
        return this;
    }

    /** Adds JVM options, such as {@code -Dtarn.snapshot.chunkRows=100}, for later starts. */
    public TarnProcess withJavaOptions(String... options) {
        javaOptions.addAll(List.of(options));
        return this;
    }

    /** Runs the built jars through the {@code tarn} script, with its JVM options and no others so far. */
    public TarnProcess throughScript() {
        throughScript = true;
        javaOptions.clear();
        return this;
    }

    /** Runs {@code tarn serve}, and returns once it is ready. */
    public TarnProcess start() {
        return start("Tarn is ready", "serve");
    }

    /** Runs a command that keeps running, and returns once it has printed {@code ready}. */
    public TarnProcess start(String ready, String... arguments) {
        int before = log().length();
        Process started = Commands.start(
                command(arguments).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile())));
        process = started;
        await("Tarn's start")
                .atMost(START_LIMIT)
                .pollInterval(Duration.ofMillis(25))
                .until(() -> log().indexOf(ready, before) >= 0 || !started.isAlive());
        assertThat(started.isAlive()).as("Tarn is running:%n%s", log()).isTrue();
        return this;
    }

    /** Runs a command of {@code tarn} to its end, with this Tarn's settings. */
    public Commands.Outcome run(String... arguments) {
        return Commands.run(command(arguments));
    }

    public ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder();
        List<String> command = builder.command();
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(name -> name.matches("TARN_(?!CACHE$|LOG$|JAVA_OPTS$).*"));
        variables.putAll(environment);
        if (throughScript) {
            command.add(Rig.PROJECT.resolve("tarn").toString());
            variables.merge("TARN_JAVA_OPTS", String.join(" ", javaOptions), (given, own) -> own + " " + given);
        } else {
            command.add(Rig.jdkProgram("java"));
            command.add("@" + Rig.PROJECT.resolve("cli/jvm.options"));
            command.addAll(javaOptions);
            command.add(Tarn.class.getName());
            // Tests read the lake with Hadoop's help, but Tarn must do without it.
            variables.put(
                    "CLASSPATH", System.getProperty("java.class.path").replaceAll("[^:]*/hadoop-client-[^:]*:?", ""));
        }
        command.addAll(List.of(arguments));
        return builder;
    }

    /** Sends SIGKILL, and waits for the end. */
    public void kill() {
        process().destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and waits for the end. */
    public void stop() {
        process().destroy();
        process().onExit().orTimeout(1, TimeUnit.MINUTES).join();
    }

    /** Defines a connection and a job for the database, and does not wait for its snapshot. */
    public Job replicate(SourceDatabase source, Map<String, ?> options) {
        String name = Rig.newName("job");
        api().put("connections", name, source.server().connectionDefinition());
        Job job = new Job(this, name, source);
        job.define(options);
        return job;
    }

    public Job replicate(SourceDatabase source) {
        return replicate(source, Map.of());
    }

    public ApiClient api() {
        return new ApiClient(url(), token);
    }

    public String url() {
        return "http://" + Ports.LOOPBACK + ":" + port;
    }

    public String catalogUrl() {
        return "http://" + Ports.LOOPBACK + ":" + catalogPort;
    }

    public String token() {
        return token;
    }

    public Path home() {
        return home;
    }

    public Path clickHouseFolder() {
        return home.resolve("clickhouse");
    }

    public Map<String, String> environment() {
        return Map.copyOf(environment);
    }

    public Process process() {
        return requireNonNull(process, "Tarn was never started");
    }

    /** All that every start has printed. */
    public String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (process != null) {
            stop();
        }
        if (clickHouse != null) {
            clickHouse.close();
        }
    }
}
