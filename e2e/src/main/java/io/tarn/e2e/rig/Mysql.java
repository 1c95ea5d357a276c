package io.tarn.e2e.rig;

import io.tarn.cli.server.EmbeddedMysql;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** A MySQL server, with a user {@code tarn} that has only SELECT and the two replication grants. */
public final class Mysql implements AutoCloseable {
    public static final String USER = "tarn";
    public static final String PASSWORD = "replicate-me";
    /** One of {@code 8.0}, {@code 8.4}, {@code 9.6} and {@code mariadb}. */
    public static final String VERSION = System.getenv().getOrDefault("TARN_TEST_MYSQL", "8.4");

    private static final List<String> TEST_FLAGS = List.of(
            "--default-time-zone=+05:30",
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=256M",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=OFF",
            "--innodb-flush-method=nosync");

    private final EmbeddedMysql server;

    public Mysql(EmbeddedMysql server) {
        this.server = server;
        database("").execute("""
                SET sql_log_bin = 0;
                CREATE USER IF NOT EXISTS %s@localhost IDENTIFIED BY '%s';
                GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %1$s@localhost
                """.formatted(USER, PASSWORD));
    }

    /** A server of the caller's own. Made again on the same folder, it has the same data, and the same port if free. */
    public static Mysql forTests(Path folder, List<String> flags) throws IOException {
        List<String> all = Stream.concat(TEST_FLAGS.stream(), flags.stream()).toList();
        return new Mysql(new EmbeddedMysql(build(), folder, all));
    }

    private static EmbeddedMysql.Build build() {
        return switch (VERSION) {
            case "8.0" -> EmbeddedMysql.Build.of(Tool.MYSQL_8_0);
            case "8.4" -> EmbeddedMysql.Build.of(Tool.MYSQL_8_4);
            case "9.6" -> EmbeddedMysql.Build.of(Tool.MYSQL_9_6);
            case "mariadb" -> mariadb();
            default -> throw new IllegalArgumentException("TARN_TEST_MYSQL must be 8.0, 8.4, 9.6 or mariadb.");
        };
    }

    private static EmbeddedMysql.Build mariadb() {
        Path server = Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                .map(folder -> Path.of(folder, "mariadbd"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("mariadbd is not on PATH. Install mariadb-server."));
        Path prefix = server.resolveSibling("..").normalize();
        return new EmbeddedMysql.Build(
                server,
                List.of(prefix + "/bin/mariadb-install-db", "--no-defaults", "--basedir=" + prefix, "--skip-test-db"));
    }

    public static boolean isMariadb() {
        return VERSION.equals("mariadb");
    }

    /** Makes a database with a name of its own, and runs these statements in it. */
    public SourceDatabase newDatabase(String... statements) {
        String name = Rig.newName("db");
        database("").execute("CREATE DATABASE " + name);
        SourceDatabase database = database(name);
        database.execute(statements);
        return database;
    }

    /** @param name of a database that exists, or empty for none */
    public SourceDatabase database(String name) {
        return new SourceDatabase(this, name);
    }

    /** As root. One call may hold several statements. */
    Connection connect(String database) throws SQLException {
        Properties options = new Properties();
        options.putAll(Map.of(
                "user", "root",
                "password", rootPassword(),
                "sslMode", "DISABLED",
                "allowPublicKeyRetrieval", "true",
                "allowMultiQueries", "true",
                "characterEncoding", "UTF-8"));
        return DriverManager.getConnection(
                "jdbc:mysql://%s:%d/%s".formatted(Ports.LOOPBACK, port(), database), options);
    }

    /** The body of {@code PUT /connections/NAME}. */
    public Map<String, Object> connectionDefinition() {
        return Map.of("type", "mysql", "host", Ports.LOOPBACK, "port", port(), "user", USER, "password", PASSWORD);
    }

    /** The {@code mysql} client, logged in as root. */
    public ProcessBuilder client(String... options) {
        ProcessBuilder client = new ProcessBuilder(
                Tool.MYSQL_CLIENT.folder().resolve("mysql").toString(),
                "--no-defaults",
                "--default-character-set=utf8mb4",
                "--host=" + Ports.LOOPBACK,
                "--port=" + port(),
                "--user=root");
        client.command().addAll(List.of(options));
        client.environment().put("MYSQL_PWD", rootPassword());
        return client;
    }

    /** The PEM certificate of the authority that MySQL made for itself. */
    public String certificateAuthority() throws IOException {
        return Files.readString(
                Path.of(database("").query("SELECT @@datadir").getFirst().getFirst(), "ca.pem"));
    }

    public int port() {
        return server.port();
    }

    public String rootPassword() {
        return server.rootPassword();
    }

    @Override
    public void close() {
        server.close();
    }
}
