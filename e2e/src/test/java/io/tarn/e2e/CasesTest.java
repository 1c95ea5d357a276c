package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.clickhouse.EmbeddedClickHouse;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.common.service.ClickHouseSettings;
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
    /** The cases are written for MySQL. This is the nearest that MariaDB accepts, by regular expression. */
    private static final Map<String, String> MARIADB_DIALECT = Map.of(
            "cte_max_recursion_depth", "max_recursive_iterations",
            "SESSION binlog_transaction_compression", "GLOBAL log_bin_compress",
            "SET SESSION binlog_row_value_options.*| NOT ENFORCED", "",
            "(ALTER INDEX \\w+) INVISIBLE", "$1 IGNORED, $1 NOT IGNORED",
            "ALTER COLUMN (\\w+) SET INVISIBLE", "MODIFY $1 INT INVISIBLE",
            "UPDATE HISTOGRAM ON \\w+", "PERSISTENT FOR ALL",
            "utf8mb4_0900_ai_ci", "utf8mb4_unicode_ci",
            // JSON nests at most 32 deep.
            "(REPEAT\\('[\\[\\]]'), 60", "$1, 30",
            // A prepared transaction holds its session until that ends.
            "XA PREPARE .*;", "$0\nconnect");

    @Test
    void lakeEqualsMysqlWhileTheJobRuns() throws IOException {
        check();
    }

    @Test
    void lakeEqualsMysqlAfterChangesDuringAPause() throws IOException {
        check("--paused");
    }

    @Test
    void aMirrorEqualsMysql() throws IOException {
        check("--mirror");
    }

    @Test
    void aMirrorEqualsMysqlAfterChangesDuringAPause() throws IOException {
        check("--mirror", "--paused");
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
        for (String name : cases) {
            check.command().add(Mysql.isMariadb() ? inMariadbDialect(name).toString() : name);
        }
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

        if (check.command().contains("--mirror")) {
            ClickHouseSettings server = Rig.clickHouse().settings();
            String url = "http://%s:%s@" + server.url().getAuthority();
            check.environment()
                    .put(
                            "CLICKHOUSE_URL",
                            url.formatted(server.user(), server.password().clearText()));
            check.environment()
                    .put(
                            "CLICKHOUSE_READER_URL",
                            url.formatted(
                                    EmbeddedClickHouse.BI_USER, Rig.clickHouse().readerPassword()));
        }
        assertThat(Commands.run(check).succeeded()).contains(cases.size() + " passed, 0 failed");
    }

    private static Path inMariadbDialect(String name) throws IOException {
        String sql = Files.readString(CASES.resolve(name));
        for (Map.Entry<String, String> rule : MARIADB_DIALECT.entrySet()) {
            sql = sql.replaceAll(rule.getKey(), rule.getValue());
        }
        return Files.writeString(Rig.newFolder("case").resolve(name), sql);
    }
}
