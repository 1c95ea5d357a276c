package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.common.json.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spark SQL in a child JVM, with a Tarn's catalog as its default one, named {@code tarn}. Its log goes to {@code e2e/target/logs}.
 *
 * <pre>{@code
 * try (Spark spark = Spark.against(tarn)) {
 *     spark.sql("CALL system.rewrite_data_files('shop.orders')");
 *     assertThat(spark.sql("SELECT count(*) FROM shop.orders")).containsExactly(List.of("3"));
 * }
 * }</pre>
 */
public final class Spark implements AutoCloseable {
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar");

    private final File log;
    private final Process process;
    private final PrintWriter requests;
    private final BufferedReader replies;

    /**
     * Returns while Spark is still starting.
     *
     * @param catalog the catalog's properties, such as {@code uri} and {@code token}
     */
    public Spark(Map<String, String> catalog) {
        Path folder = Rig.newFolder("spark");
        log = Rig.log(folder.getFileName().toString()).toFile();
        process = Commands.start(command(folder).redirectError(log));
        requests = new PrintWriter(process.outputWriter(UTF_8), true);
        replies = process.inputReader(UTF_8);
        requests.println(Json.MAPPER.valueToTree(settings(catalog)));
    }

    public static Spark against(TarnProcess tarn) {
        return new Spark(Map.of("uri", tarn.catalogUrl(), "token", tarn.token()));
    }

    /** Runs the statements in order, and returns the last one's rows as text. Fails with Spark's error. */
    public List<List<@Nullable String>> sql(String... statements) {
        List<List<@Nullable String>> rows = List.of();
        for (String statement : statements) {
            JsonNode reply = ask(statement);
            assertThat(reply.has("error"))
                    .as("%s: %s", statement, reply.get("error"))
                    .isFalse();
            rows = Json.MAPPER.convertValue(reply.get("rows"), new TypeReference<>() {});
        }
        return rows;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private JsonNode ask(String statement) {
        try {
            requests.println(Json.write(statement));
            return Json.MAPPER.readTree(requireNonNull(replies.readLine(), "Spark has ended: see " + log));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, String> settings(Map<String, String> catalog) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "spark.master", "local[1]",
                "spark.ui.enabled", "false",
                "spark.log.level", "WARN",
                "spark.driver.host", Ports.LOOPBACK,
                "spark.driver.bindAddress", Ports.LOOPBACK,
                "spark.sql.shuffle.partitions", "1",
                "spark.sql.datetime.java8API.enabled", "true"));
        // These are the settings of docs/engines.md.
        settings.putAll(Map.of(
                "spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.defaultCatalog", "tarn",
                "spark.sql.catalog.tarn", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.tarn.type", "rest",
                "spark.sql.catalog.tarn.cache-enabled", "false"));
        catalog.forEach((key, value) -> settings.put("spark.sql.catalog.tarn." + key, value));
        return settings;
    }

    private static ProcessBuilder command(Path folder) {
        ProcessBuilder java = new ProcessBuilder(
                        Tool.JDK_17.folder().resolve("java").toString(),
                        "-Xmx1g",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Duser.timezone=UTC",
                        "-Djava.io.tmpdir=" + folder)
                .directory(folder.toFile());
        OPENED_PACKAGES.forEach(name -> java.command().add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        java.command().add("spark.Statements");
        java.environment()
                .putAll(Map.of(
                        "CLASSPATH",
                        SideProject.classPath("spark"),
                        "SPARK_LOCAL_IP",
                        Ports.LOOPBACK,
                        "AWS_EC2_METADATA_DISABLED",
                        "true",
                        "LC_ALL",
                        "C.UTF-8"));
        return java;
    }
}
