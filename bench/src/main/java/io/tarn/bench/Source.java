package io.tarn.bench;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tarn.cli.server.EmbeddedMysql;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.cli.tool.Tool;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A workload's MySQL at two moments, each kept in the cache and run as a server of its own: after {@code load.sql}, and
 * after {@code changes.sql} too. The second is a copy of the first whose binlog goes on from the same position. So
 * pointing a paused job at it is the same as making the changes, which are slow to make and this way are made once.
 */
final class Source implements AutoCloseable {
    static final String DATABASE = "bench";

    private static final List<String> FLAGS = List.of(
            "--default-time-zone=+00:00",
            "--innodb-buffer-pool-load-at-startup=OFF",
            "--innodb-redo-log-capacity=512M",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=OFF",
            "--sync-binlog=0",
            "--binlog-expire-logs-seconds=0");

    private final Path scripts;
    private final Path folder;
    private final BigDecimal scale;
    private final FileChannel lock;
    private final Moment loaded;
    private final Moment changed;

    /** @param folder holds what was computed from this server's rows, which never change */
    record Moment(Mysql server, Path folder) {
        SourceDatabase database() {
            return server.database(DATABASE);
        }
    }

    /** Where in the binlog the changes begin, and how many rows they touch. */
    record Changes(String file, String position, long rows) {}

    Source(String data, BigDecimal scale) throws IOException {
        this.scale = scale;
        scripts = Rig.PROJECT.resolve("bench/workload").resolve(data);
        int version = Objects.hash(
                Files.readString(scripts.resolve("load.sql")), Files.readString(scripts.resolve("changes.sql")));
        folder = Files.createDirectories(Path.of(
                System.getProperty("tarn.bench.data"),
                "%s-x%s-%08x".formatted(data, scale.stripTrailingZeros().toPlainString(), version)));
        lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
        if (lock.tryLock() == null) {
            throw new IllegalStateException("another benchmark is using " + folder);
        }
        if (!Files.exists(folder.resolve("changes.json"))) {
            prepare();
        }
        loaded = new Moment(start("loaded"), folder.resolve("loaded"));
        changed = new Moment(start("changed"), folder.resolve("changed"));
        restartBinlog(
                loaded.server(),
                creationSecond(
                        changed.folder().resolve("data").resolve(changes().file())));
    }

    /** A server with the loaded rows, which the caller may change. */
    static Mysql copyToChange(String data, BigDecimal scale) throws IOException {
        Path loaded;
        try (Source source = new Source(data, scale)) {
            loaded = source.loaded().folder();
        }
        Path copy = Rig.newFolder("mysql");
        Commands.run(new ProcessBuilder("cp", "-aT", loaded.toString(), copy.toString()))
                .succeeded();
        return start(copy, scale);
    }

    private void prepare() throws IOException {
        System.out.println("Loading the data into " + folder + " (first time only)");
        PrivateFiles.deleteTree(folder.resolve("loaded"));
        PrivateFiles.deleteTree(folder.resolve("changed"));
        try (Mysql server = start("loaded")) {
            run(server, "load.sql");
        }
        Commands.run(new ProcessBuilder("cp", "-a", "loaded", "changed").directory(folder.toFile()))
                .succeeded();
        System.out.println("Making the changes (first time only)");
        Changes changes;
        try (Mysql server = start("changed")) {
            List<String> start = restartBinlog(server, Instant.now().getEpochSecond());
            long rows =
                    Long.parseLong(run(server, "changes.sql").lines().toList().getLast());
            changes = new Changes(start.get(0), start.get(1), rows);
        }
        Files.writeString(folder.resolve("changes.json"), Json.write(changes));
    }

    private Mysql start(String moment) throws IOException {
        return start(folder.resolve(moment), scale);
    }

    private static Mysql start(Path folder, BigDecimal scale) throws IOException {
        List<String> flags = new ArrayList<>(FLAGS);
        flags.add("--innodb-buffer-pool-size=%dG".formatted(Math.max(4, scale.intValue())));
        return new Mysql(new EmbeddedMysql(EmbeddedMysql.Build.of(Tool.MYSQL_8_4), folder, flags));
    }

    /** A binlog file's first event says when it was made, which is how a reader tells files of one name apart. */
    private static long creationSecond(Path binlog) throws IOException {
        try (InputStream in = Files.newInputStream(binlog)) {
            return Integer.toUnsignedLong(ByteBuffer.wrap(in.readNBytes(8))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getInt(4));
        }
    }

    /** Returns the file and position at which the empty binlog stands. */
    private static List<String> restartBinlog(Mysql server, long second) {
        server.database("").execute("SET timestamp = " + second, "RESET BINARY LOGS AND GTIDS");
        return server.database("").query("SHOW BINARY LOG STATUS").getFirst().subList(0, 2);
    }

    private String run(Mysql server, String script) {
        return Commands.run(server.client("--skip-column-names", "--init-command=SET @scale = " + scale.toPlainString())
                        .redirectInput(scripts.resolve(script).toFile()))
                .succeeded();
    }

    /** Brings the tables into the buffer pool and the binlog into the page cache. Returns the tables' names. */
    List<String> warmUp(Workload workload) throws IOException {
        List<String> tables = loaded.database().tables().stream()
                .filter(table -> table.matches(workload.tables.replace("*", ".*")))
                .toList();
        loaded.database()
                .execute(tables.stream()
                        .map(table -> "SELECT MAX(id + 0) FROM " + table)
                        .toArray(String[]::new));
        try (var binlogs = Files.newDirectoryStream(changed.folder().resolve("data"), "binlog.0*")) {
            for (Path binlog : binlogs) {
                Files.copy(binlog, OutputStream.nullOutputStream());
            }
        }
        return tables;
    }

    Moment loaded() {
        return loaded;
    }

    Moment changed() {
        return changed;
    }

    Changes changes() throws IOException {
        return Json.read(Files.readString(folder.resolve("changes.json")), Changes.class);
    }

    @Override
    public void close() throws IOException {
        changed.server().close();
        loaded.server().close();
        lock.close();
    }
}
