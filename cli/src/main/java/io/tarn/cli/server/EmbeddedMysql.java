package io.tarn.cli.server;

import io.tarn.cli.tool.Tool;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** MySQL as a child process, on loopback, with row binlogs. */
public final class EmbeddedMysql implements AutoCloseable {
    private final int port;
    private final String rootPassword;
    private final ChildProcess process;

    /** @param initialize the command that fills an empty data folder, to which {@code --datadir} is added */
    public record Build(Path server, List<String> initialize) {
        public static Build of(Tool tool) {
            Path mysqld = tool.folder().resolve("mysqld");
            return new Build(
                    mysqld, List.of(mysqld.toString(), "--no-defaults", "--initialize-insecure", "--skip-log-bin"));
        }
    }

    public EmbeddedMysql(Build build, Path folder, List<String> flags) throws IOException {
        Path data = PrivateFiles.folder(folder).resolve("data");
        rootPassword = PrivateFiles.secret(folder.resolve("password"));
        if (!Files.exists(data)) {
            Path unfinished = folder.resolve("data.new");
            PrivateFiles.deleteTree(unfinished);
            new ChildProcess("MySQL", folder, "KILL", new ProcessBuilder(on(unfinished, build.initialize())))
                    .awaitSuccess();
            Files.move(unfinished, data);
        }
        port = Ports.remembered(folder);
        Path setPassword = PrivateFiles.write(
                folder.resolve("init.sql"),
                "SET sql_log_bin = 0;\nALTER USER root@localhost IDENTIFIED BY '%s';\n".formatted(rootPassword));
        PrivateFiles.write(
                folder.resolve("client.cnf"),
                "[client]\nhost=%s\nport=%d\nuser=root\npassword=%s\n".formatted(Ports.LOOPBACK, port, rootPassword));
        List<String> command = on(
                data,
                List.of(
                        build.server().toString(),
                        "--no-defaults",
                        "--bind-address=" + Ports.LOOPBACK,
                        "--port=" + port,
                        // Relative to the data folder, since a socket's path has little room.
                        "--socket=mysql.sock",
                        "--loose-mysqlx=OFF",
                        "--init-file=" + setPassword,
                        "--server-id=1",
                        "--log-bin=binlog",
                        "--binlog-format=ROW",
                        "--secure-file-priv=" + PrivateFiles.folder(folder.resolve("files"))));
        command.addAll(flags);
        process = new ChildProcess("MySQL", folder, "TERM", new ProcessBuilder(command));
        process.awaitReady(this::readGreeting);
    }

    private static List<String> on(Path data, List<String> program) {
        List<String> command = new ArrayList<>(program);
        command.add("--datadir=" + data);
        if ("root".equals(System.getProperty("user.name"))) {
            command.add("--user=root");
        }
        return command;
    }

    private void readGreeting() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(1000);
            if (socket.getInputStream().read() < 0) {
                throw new EOFException();
            }
        }
    }

    public int port() {
        return port;
    }

    public String rootPassword() {
        return rootPassword;
    }

    @Override
    public void close() {
        process.close();
    }
}
