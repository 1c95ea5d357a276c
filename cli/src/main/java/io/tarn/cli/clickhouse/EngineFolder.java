package io.tarn.cli.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarn.common.definition.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The engine's folder, with its configuration, and the port and passwords that stay the same from start to start. */
record EngineFolder(Path path, int port, Secret adminPassword, Secret biPassword) {
    static EngineFolder prepare(Path path) throws IOException {
        Files.createDirectories(path.resolve("data"));
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        var folder = new EngineFolder(
                path,
                port(path.resolve("port")),
                password(path.resolve("password")),
                password(path.resolve("bi-password")));
        writePrivately(path.resolve("config.xml"), template("config.xml"));
        writePrivately(
                path.resolve("users.xml"),
                template("users.xml")
                        .replace("${admin}", sha256(folder.adminPassword))
                        .replace("${bi}", sha256(folder.biPassword)));
        return folder;
    }

    Path log() {
        return path.resolve("engine.log");
    }

    /** The port of the last start, unless another program has taken it since. */
    private static int port(Path file) throws IOException {
        int port;
        try {
            port = bindable(
                    Files.exists(file) ? Integer.parseInt(Files.readString(file).strip()) : 0);
        } catch (IOException | IllegalArgumentException taken) {
            port = bindable(0);
        }
        writePrivately(file, Integer.toString(port));
        return port;
    }

    private static int bindable(int port) throws IOException {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static Secret password(Path file) throws IOException {
        if (!Files.exists(file) || Files.size(file) == 0) {
            var random = new byte[24];
            new SecureRandom().nextBytes(random);
            writePrivately(file, HexFormat.of().formatHex(random));
        }
        return new Secret(Files.readString(file).strip());
    }

    private static void writePrivately(Path file, String text) throws IOException {
        Files.deleteIfExists(file);
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(file, text);
    }

    private static String template(String name) throws IOException {
        try (var text = requireNonNull(EngineFolder.class.getResourceAsStream(name))) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }

    private static String sha256(Secret password) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(password.clearText().getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
