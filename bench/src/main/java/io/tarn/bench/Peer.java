package io.tarn.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.server.Ports;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.cli.tool.Tool;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** The other ways into Iceberg, which {@code bench/peers/run} times and checks. */
enum Peer {
    SPARK,
    DEBEZIUM,
    FLINK;

    private static final Path FOLDER = Rig.PROJECT.resolve("bench/peers");

    static void build() {
        System.out.println("Building the peers");
        ProcessBuilder maven =
                command(Tool.MAVEN.folder().resolve("mvn").toString(), "--batch-mode", "--quiet", "compile");
        // The project's Maven options need its JDK, though the peers run on 17.
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Commands.run(maven).succeeded();
    }

    boolean can(Workload.Phase phase) {
        return phase == Workload.Phase.SNAPSHOT || (phase == Workload.Phase.CDC && this != SPARK);
    }

    Measurement measure(Workload workload, Workload.Phase phase, Source source) throws IOException {
        boolean snapshot = phase == Workload.Phase.SNAPSHOT;
        Source.Changes changes = source.changes();
        ProcessBuilder run = snapshot
                ? command("./run", toString(), "snapshot", workload.tables)
                : command(
                        "./run", toString(), "cdc", changes.file(), changes.position(), Long.toString(changes.rows()));
        Mysql server = (snapshot ? source.loaded() : source.changed()).server();
        Path output = Files.createTempDirectory("tarn-peer");
        run.environment()
                .putAll(Map.of(
                        "MYSQL_HOST", Ports.LOOPBACK,
                        "MYSQL_PORT", Integer.toString(server.port()),
                        "MYSQL_USER", Mysql.USER,
                        "MYSQL_PASSWORD", Mysql.PASSWORD,
                        "MYSQL_DATABASE", Source.DATABASE,
                        "CDC_TABLE", workload.tables,
                        "PARALLELISM", Integer.toString(Runtime.getRuntime().availableProcessors()),
                        "OUT_DIR", output.toString()));
        JsonNode result = Json.MAPPER.readTree(Commands.run(run).succeeded());
        // After a failure the folder stays, for its logs.
        PrivateFiles.deleteTree(output);
        return new Measurement(
                workload,
                phase,
                toString(),
                result.path("rows").asLong(),
                result.path("seconds").asDouble(),
                result.path("cpu_seconds").asDouble());
    }

    private static ProcessBuilder command(String... words) {
        ProcessBuilder command = new ProcessBuilder(words).directory(FOLDER.toFile());
        command.environment()
                .put("JAVA_HOME", Tool.JDK_17.folder().resolve("..").normalize().toString());
        return command;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
