package io.tarn.cli.server;

import com.sun.security.auth.module.UnixSystem;
import io.tarn.cli.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** PostgreSQL as a child process, on loopback. */
public final class EmbeddedPostgres implements AutoCloseable {
    public static final String USER = "tarn";
    public static final String DATABASE = "postgres";

    private static final boolean ROOT = new UnixSystem().getUid() == 0;
    private static final int NOBODY = 65_534;
    /** The data folder as the server sees it. This path leads there even where its user may not enter the parents. */
    private static final String WORKING_FOLDER = "/proc/self/cwd";

    private final int port;
    private final String password;
    private final ChildProcess process;

    /** @param settings further {@code name=value} pairs */
    public EmbeddedPostgres(Path folder, String... settings) throws IOException {
        Path programs = Tool.POSTGRESQL.folder();
        Path data = PrivateFiles.folder(folder).resolve("data");
        password = PrivateFiles.secret(folder.resolve("password"));
        if (!Files.exists(data)) {
            Files.move(initialize(programs, folder, password), data);
        }
        port = Ports.remembered(folder);
        ProcessBuilder server = unprivileged(
                programs.resolve("postgres"),
                data,
                "--port=" + port,
                "--listen_addresses=" + Ports.LOOPBACK,
                "--unix_socket_directories=",
                "--log_checkpoints=off",
                "--log_min_error_statement=panic");
        Arrays.stream(settings).forEach(setting -> server.command().add("--" + setting));
        process = new ChildProcess("PostgreSQL", folder, "INT", server);
        process.awaitReady(
                () -> DriverManager.getConnection(jdbcUrl(), USER, password).close());
    }

    private static Path initialize(Path programs, Path folder, String password) throws IOException {
        Path data = folder.resolve("data.new");
        PrivateFiles.deleteTree(data);
        handOver(PrivateFiles.folder(data));
        Path passwordFile = Files.writeString(Files.createTempFile(Path.of("/tmp"), "tarn", null), password);
        try {
            handOver(passwordFile);
            ProcessBuilder initdb = unprivileged(
                    programs.resolve("initdb"),
                    data,
                    "--username=" + USER,
                    "--pwfile=" + passwordFile,
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--no-locale");
            new ChildProcess("PostgreSQL", folder, "TERM", initdb).awaitSuccess();
        } finally {
            Files.delete(passwordFile);
        }
        return data;
    }

    private static void handOver(Path path) throws IOException {
        if (ROOT) {
            Files.setAttribute(path, "unix:uid", NOBODY);
        }
    }

    private static ProcessBuilder unprivileged(Path program, Path data, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        command.addAll(List.of(program.toString(), "-D", WORKING_FOLDER));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(data.toFile());
        // Tarn's environment holds secrets, and other programs may run as nobody too.
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("TZ", "UTC");
        return builder;
    }

    public int port() {
        return port;
    }

    public String password() {
        return password;
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://%s:%d/%s".formatted(Ports.LOOPBACK, port, DATABASE);
    }

    /** In the form of {@code TARN_POSTGRES_URL}, password included. */
    public String url(String database) {
        return url(password, port, database);
    }

    /** Of the server that another process runs in this folder. */
    public static String urlOfRunning(Path folder) throws IOException {
        int port = Integer.parseInt(Files.readString(folder.resolve("port")).strip());
        return url(PrivateFiles.secret(folder.resolve("password")), port, DATABASE);
    }

    private static String url(String password, int port, String database) {
        return "postgresql://%s:%s@%s:%d/%s".formatted(USER, password, Ports.LOOPBACK, port, database);
    }

    @Override
    public void close() {
        process.close();
    }
}
