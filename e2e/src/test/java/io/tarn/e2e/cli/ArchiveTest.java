package io.tarn.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ArchiveTest {
    @Test
    void theArchiveReplicatesFromNothingInAPathWithASpace() throws IOException {
        var folder = Files.createDirectory(Rig.newFolder("archive").resolve("with space"));
        var archive = Commands.run(
                        new ProcessBuilder(Rig.PROJECT.resolve("tarn").toString(), "package"))
                .succeeded()
                .lines()
                .toList()
                .getLast();
        Commands.run(new ProcessBuilder("tar", "-xzf", archive, "--strip-components=1").directory(folder.toFile()))
                .succeeded();
        var shop = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
        var settings = new TarnProcess(Rig.newFolder("unpacked"));
        Function<List<String>, ProcessBuilder> tarn = arguments -> {
            var command = settings.command().directory(folder.toFile()).command("bin/tarn");
            command.command().addAll(arguments);
            command.environment().remove("CLASSPATH");
            command.environment().put("MYSQL_PWD", Mysql.PASSWORD);
            return command;
        };
        var log = folder.resolve("replicate.log");
        var url =
                "mysql://%s@127.0.0.1:%d/%s".formatted(Mysql.USER, shop.server().port(), shop.name());
        var server = Commands.start(tarn.apply(List.of("replicate", url))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.to(log.toFile())));
        try {
            await().atMost(Duration.ofMinutes(5))
                    .until(() -> !server.isAlive() || Files.readString(log).contains("Ctrl-C"));
            assertThat(log).content().contains("bin/tarn sql \"SELECT * FROM %s.t".formatted(shop.name()), "Ctrl-C");

            shop.execute("INSERT INTO t VALUES (4)");
            var sum = List.of("sql", "SELECT sum(id) AS total FROM %s.t".formatted(shop.name()));
            await().until(() -> Commands.run(tarn.apply(sum)).succeeded().equals("total\n7\n"));
            for (var command : List.of("--help", "status", "export", "completion", "verify " + shop.name())) {
                assertThat(Commands.run(tarn.apply(List.of(command.split(" ")))).succeeded())
                        .isNotBlank();
            }
            assertThat(new RawHttp(settings.url(), null).send("GET", "/metrics").text())
                    .contains("tarn_");
            assertThat(folder.resolve("lib/hive")).isNotEmptyDirectory();
            await("the record for quick starts")
                    .atMost(Duration.ofMinutes(5))
                    .untilAsserted(() -> assertThat(folder.resolve("cache")).isDirectoryContaining("glob:**.aot"));
        } finally {
            server.destroy();
            server.onExit().join();
        }
    }
}
