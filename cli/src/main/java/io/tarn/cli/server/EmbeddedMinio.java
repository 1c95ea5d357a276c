package io.tarn.cli.server;

import io.tarn.cli.tool.Tool;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** MinIO as a child process, on loopback. */
public final class EmbeddedMinio implements AutoCloseable {
    public static final String ACCESS_KEY = "tarn";

    private final Path dataFolder;
    private final int port;
    private final String secretKey;
    private final ChildProcess process;

    /** @param environment further settings of MinIO's */
    public EmbeddedMinio(Path folder, Map<String, String> environment) throws IOException {
        secretKey = PrivateFiles.secret(PrivateFiles.folder(folder).resolve("password"));
        dataFolder = folder.resolve("data");
        port = Ports.remembered(folder);
        ProcessBuilder server = new ProcessBuilder(
                Tool.MINIO.folder().resolve("minio").toString(),
                "server",
                "--quiet",
                "--address=" + Ports.LOOPBACK + ":" + port,
                "--certs-dir=" + folder.resolve("certs"),
                dataFolder.toString());
        server.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
        server.environment()
                .putAll(Map.of(
                        "MINIO_ROOT_USER", ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD", secretKey,
                        "MINIO_BROWSER", "off",
                        "MINIO_UPDATE", "off",
                        "MINIO_CALLHOME_ENABLE", "off"));
        server.environment().putAll(environment);
        process = new ChildProcess("MinIO", folder, "TERM", server);
        process.awaitReady(() -> URI.create(endpoint() + "/minio/health/cluster")
                .toURL()
                .openStream()
                .close());
    }

    public String endpoint() {
        return "http://" + Ports.LOOPBACK + ":" + port;
    }

    public Path dataFolder() {
        return dataFolder;
    }

    public String secretKey() {
        return secretKey;
    }

    /** The settings that put a warehouse in this bucket. */
    public Map<String, String> warehouseSettings(String bucket) {
        return Map.of(
                "TARN_WAREHOUSE",
                "s3://" + bucket + "/warehouse",
                "TARN_S3_ENDPOINT",
                endpoint(),
                "TARN_S3_ACCESS_KEY",
                ACCESS_KEY,
                "TARN_S3_SECRET_KEY",
                secretKey);
    }

    @Override
    public void close() {
        process.close();
    }
}
