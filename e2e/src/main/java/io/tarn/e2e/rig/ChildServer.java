package io.tarn.e2e.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A server that needs no more than a port on loopback. It logs to {@code e2e/target/logs}. */
public record ChildServer(int port, Process process) implements AutoCloseable {

    /** Hive 3's own metastore. */
    public static ChildServer hiveMetastore() throws IOException {
        int port = Ports.free();
        Path folder = Rig.newFolder("hive");
        var java = new ProcessBuilder(
                Rig.jdkProgram("java"),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                SideProject.classPath("hive"),
                "hive.Metastore",
                Integer.toString(port),
                folder.toString());
        return start("hive", port, java.directory(folder.toFile()));
    }

    /** Moto, which emulates Glue among others. */
    public static ChildServer moto() throws IOException {
        int port = Ports.free();
        var moto = new ProcessBuilder(
                Tool.MOTO.folder().resolve("moto_server").toString(), "--host=" + Ports.LOOPBACK, "--port=" + port);
        moto.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return start("moto", port, moto);
    }

    /** The option that shows Tarn the jars of Hive's client, as its build gathers them. */
    public static String hiveLibrariesOption() {
        Commands.maven(Rig.PROJECT.resolve("cli"), "dependency:copy@hive");
        return "-Dtarn.hive.libraries=" + Rig.PROJECT.resolve("cli/target/hive");
    }

    public String address() {
        return Ports.LOOPBACK + ":" + port;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private static ChildServer start(String name, int port, ProcessBuilder command) throws IOException {
        Path log = Rig.log(name);
        Process process = Commands.start(command.redirectErrorStream(true).redirectOutput(log.toFile()));
        await().atMost(Duration.ofMinutes(5)).until(() -> !process.isAlive() || listens(port));
        assertThat(process.isAlive())
                .as("%s is running:%n%s", name, Files.readString(log))
                .isTrue();
        return new ChildServer(port, process);
    }

    private static boolean listens(int port) {
        try (var _ = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
