package io.tarn.cli.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.cli.server.Ports;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.common.definition.Secret;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.lake.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;

/** The engine's folder, with its configuration, and the port and passwords that stay the same from start to start. */
record EngineFolder(Path path, int port, Secret adminPassword, Secret biPassword) {
    static EngineFolder prepare(Path path) throws IOException {
        Files.createDirectories(path.resolve("data"));
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
        var folder = new EngineFolder(
                path,
                Ports.remembered(path),
                new Secret(PrivateFiles.secret(path.resolve("password"))),
                new Secret(PrivateFiles.secret(path.resolve("bi-password"))));
        PrivateFiles.write(path.resolve("config.xml"), template("config.xml"));
        PrivateFiles.write(
                path.resolve("users.xml"),
                template("users.xml")
                        .replace("${exact}", exactSettings())
                        .replace("${admin}", sha256(folder.adminPassword))
                        .replace("${bi}", sha256(folder.biPassword)));
        return folder;
    }

    Path log() {
        return path.resolve("engine.log");
    }

    /** BI tools bypass Tarn's SQL, so their login has the safe choice of every setting. */
    private static String exactSettings() {
        return Stream.of(ClickHouse.EXACT, Lake.NO_STATISTICS)
                .flatMap(settings -> settings.entrySet().stream())
                .map(setting -> "<%1$s>%2$s</%1$s>".formatted(setting.getKey(), setting.getValue()))
                .collect(joining());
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
