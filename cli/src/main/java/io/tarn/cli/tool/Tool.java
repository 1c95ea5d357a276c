package io.tarn.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/** Programs that Tarn runs. {@code provide.sh} pins their versions and installs them on first use. */
public enum Tool {
    POSTGRESQL("postgresql"),
    LIBCHDB("libchdb"),
    MINIO("minio"),
    SEAWEEDFS("seaweedfs"),
    DOCKER_COMPOSE("docker-compose"),
    CADDY("caddy"),
    MOTO("moto"),
    MYSQL_8_0("mysql-8.0"),
    MYSQL_8_4("mysql-8.4"),
    MYSQL_9_6("mysql-9.6"),
    MYSQL_CLIENT("mysql-client"),
    PROMETHEUS("prometheus"),
    PYICEBERG("pyiceberg"),
    JDK_17("jdk-17"),
    MAVEN("maven");

    private final String id;

    Tool(String id) {
        this.id = id;
    }

    public static Path libchdb() {
        return LIBCHDB.folder().resolve("libchdb.so");
    }

    /** The folder that holds the tool's programs. An installation reports its progress on standard error. */
    public Path folder() {
        try {
            Process provide = new ProcessBuilder("bash", "-c", Resources.text(Tool.class, "provide.sh"), "provide", id)
                    .redirectError(Redirect.INHERIT)
                    .start();
            String folder = new String(provide.getInputStream().readAllBytes(), UTF_8).strip();
            if (provide.onExit().join().exitValue() != 0) {
                throw new TarnException(ErrorCode.UNAVAILABLE, id + " could not be installed, for the reason above.");
            }
            return Path.of(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
