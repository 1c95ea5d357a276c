package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the files in {@code e2e/cases}, or those whose names match {@code -Dcases=REGEX}. */
class CasesTest {
    private static final Path CASES = Rig.PROJECT.resolve("e2e/cases");

    @Test
    void lakeEqualsMysqlWhileTheJobRuns() throws IOException {
        check();
    }

    @Test
    void lakeEqualsMysqlAfterChangesDuringAPause() throws IOException {
        check("--paused");
    }

    private static void check(String... options) throws IOException {
        List<String> cases;
        try (Stream<Path> files = Files.list(CASES)) {
            cases = files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("(" + System.getProperty("cases", ".*") + ")\\.sql"))
                    .sorted()
                    .toList();
        }
        Mysql mysql = Rig.mysql();
        ProcessBuilder check = Python.against(Rig.tarn(), "check.py").directory(CASES.toFile());
        check.command().addAll(List.of(options));
        check.command().addAll(cases);
        check.environment()
                .putAll(Map.of(
                        "PATH",
                        Tool.MYSQL_CLIENT.folder() + ":" + System.getenv("PATH"),
                        "MYSQL_HOST",
                        Ports.LOOPBACK,
                        "MYSQL_PORT",
                        Integer.toString(mysql.port()),
                        "MYSQL_USER",
                        "root",
                        "MYSQL_PASSWORD",
                        mysql.rootPassword()));

        assertThat(Commands.run(check).succeeded()).contains(cases.size() + " passed, 0 failed");
    }
}
