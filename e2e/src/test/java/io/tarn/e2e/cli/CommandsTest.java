package io.tarn.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CommandsTest {
    private final TarnProcess tarn = Rig.tarn();
    private final Cli cli = new Cli(tarn);
    private final String name = Rig.newName("cli");
    private final SourceDatabase shop = Rig.mysql()
            .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)");

    @Test
    void aDryRunShowsTheDifferencesAndChangesNothing() {
        assertThat(cli.apply(file(""), "--dry-run").succeeded())
                .contains("Would create jobs/" + name, "+ database: " + shop.name(), "2 to create")
                .doesNotContain(Mysql.PASSWORD);
        assertThat(cli.run("show", "connections", name).failed()).contains("NOT_FOUND");

        cli.apply(file("")).succeeded();
        try (var _ = new Job(tarn, name, shop)) {
            assertThat(cli.apply(file(""), "--exit-code").succeeded()).contains("2 unchanged");
            var edit = cli.apply(file("    commit_interval: 60s"), "--exit-code");
            assertThat(edit.status()).isEqualTo(1);
            assertThat(edit.out()).contains("- commit_interval: 5s", "+ commit_interval: 1m", "1 to update");
            assertThat(cli.apply(file("").replace(Mysql.PASSWORD, "wrong"), "--dry-run")
                            .failed())
                    .contains("SOURCE_ACCESS_DENIED");

            String exported =
                    cli.run("export", "connection/" + name, "jobs/" + name).succeeded();
            assertThat(exported).contains("commit_interval: 5s").doesNotContain(Mysql.PASSWORD);
            assertThat(cli.apply(exported, "--exit-code").succeeded()).contains("2 unchanged");
            assertThat(cli.run("delete", name).failed()).contains("connections/" + name, "jobs/" + name);
        }
    }

    @Test
    void theServersRefusalNamesTheLine() {
        assertThat(cli.apply(file("    mode: append\n    comit_interval: 1s")).failed())
                .contains("line 8: jobs/" + name, "comit_interval");
        assertThat(cli.apply(file("    tables:\n      t:\n        partition: '/{nope, identity}'"), "--dry-run")
                        .failed())
                .contains("line 9", "nope");
        assertThat(cli.apply(file("    namespace: ${UNSET_HERE}")).failed()).contains("line 7", "UNSET_HERE");
    }

    @Test
    void replicateUsesARunningTarnAndCanBeRunAgain() {
        String url = "mysql://%s:%s@127.0.0.1:%d/"
                .formatted(Mysql.USER, Mysql.PASSWORD, shop.server().port());
        assertThat(cli.run("replicate", url + "nowhere", "--name", name).failed())
                .contains("UNKNOWN_DATABASE");
        assertThat(cli.run("list", "connections").succeeded()).doesNotContain(name + "_mysql");

        assertThat(cli.run("replicate", url + shop.name(), "--name", name).succeeded())
                .contains("sql \"SELECT * FROM %s.t LIMIT 10\"".formatted(name))
                .doesNotContain(Mysql.PASSWORD);
        shop.execute("INSERT INTO t VALUES (3, 30)");
        cli.run("replicate", url.replace(":" + Mysql.PASSWORD, "") + shop.name(), "--name", name)
                .succeeded();
        assertThat(cli.value("SELECT sum(v) FROM %s.t".formatted(name))).isEqualTo("60");
        assertThat(cli.run("replicate", url + "other", "--name", name).failed()).contains("--name");
        cli.run("delete", name).succeeded();
        cli.run("delete", name + "_mysql").succeeded();
    }

    @Test
    void peopleGetTablesAndScriptsGetJson() {
        try (var job = tarn.replicate(shop)) {
            assertThat(cli.run("--json", "sync", job.name())
                            .json()
                            .at("/tables/t/snapshot_rows")
                            .asInt())
                    .isEqualTo(2);
            String table = job.lakeTable("t");
            assertThat(cli.run("status", "--json").json().get("jobs").findValuesAsText("name"))
                    .contains(job.name());
            cli.run("status", job.name(), "--check").succeeded();
            assertThat(cli.run("check", job.name()).succeeded()).contains("OUTCOME");
            assertThat(cli.run("browse", job.name(), shop.name(), "t").succeeded())
                    .containsPattern("v +int +int");
            assertThat(cli.run("events", job.name(), "--limit", "1").succeeded())
                    .hasLineCount(2);
            assertThat(cli.run("tables", table.replace(".t", "")).succeeded()).contains("job/" + job.name());
            assertThat(cli.run("tag", table, "first").succeeded()).contains("name: first");
            assertThat(cli.run("describe", table).succeeded()).contains("rows: 2", "name: first");
            assertThat(cli.run("describe", table, "files").succeeded()).contains(".parquet");
            cli.run("tag", table, "first", "--delete").succeeded();
            assertThat(cli.run("compact", table).succeeded()).contains("rows: 2");
            assertThat(cli.run("purge", table).failed()).contains("--yes");
            assertThat(cli.withInput(
                                    "SELECT v FROM " + table + " WHERE id = {id:Int32}",
                                    "sql",
                                    "-",
                                    "--param",
                                    "id=2",
                                    "--format",
                                    "csv")
                            .succeeded()
                            .lines())
                    .containsExactly("\"v\"", "20");
            assertThat(cli.run("api", "post", "/sql", "{\"sql\": \"SELECT 7\"}")
                            .json()
                            .at("/rows/0/0")
                            .asInt())
                    .isEqualTo(7);
            assertThat(Json.read(cli.run("status", "nowhere", "--json").failed(), JsonNode.class)
                            .get("code")
                            .asText())
                    .isEqualTo("NOT_FOUND");
        }
    }

    @Test
    void warningsArePrintedBesideTheResult() {
        Commands.run(Python.against(tarn, "-c", """
                import os, pyarrow, sys
                from pyiceberg.catalog.rest import RestCatalog
                catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                catalog.create_namespace(sys.argv[1])
                rows = pyarrow.table({"id": [1], "tags": [["a"]]})
                catalog.create_table(sys.argv[1] + ".lists", rows.schema).append(rows)
                """, name)).succeeded();
        String query = "SELECT * FROM %s.lists".formatted(name);
        for (var outcome : List.of(cli.run("sql", query), cli.run("sql", query, "--format", "csv"))) {
            assertThat(outcome.succeeded()).doesNotContain("Warning");
            assertThat(outcome.error()).startsWith("Warning: a NULL in column 'tags'");
        }
        cli.apply("layers: {%1$s: {kind: silver, table: %1$s.copy, sql: '%2$s'}}".formatted(name, query))
                .succeeded();
        assertThat(cli.run("refresh", name).succeeded())
                .contains("Warning: %s: a NULL in column 'tags'".formatted(name));
        cli.run("delete", name, "--purge", "--yes").succeeded();
    }

    @Test
    void aBucketIsBrowsedByPages() {
        var bucket = new Bucket().put("a.json", "{}").put("b/1.json", "{}").put("c.json", "{}");
        tarn.api().put("connections", name, Bucket.connectionDefinition());
        assertThat(cli.run("browse", name).succeeded()).contains(bucket.name());
        assertThat(cli.run("browse", name, bucket.path(), "--limit", "1", "--page", "2", "--json")
                        .json()
                        .findValuesAsText("path"))
                .containsExactly(bucket.path() + "b/");
        assertThat(cli.run("browse", name, bucket.path(), "--limit", "2").error())
                .contains("--page 2");
        assertThat(cli.run("browse", name, bucket.path(), "--limit", "2", "--page", "2")
                        .error())
                .isEmpty();
    }

    @Test
    void aRefusalPointsToACommandAndNotToACall() {
        assertThat(cli.run("verify", name).failed()).contains("`tarn list jobs` shows them");
    }

    @Test
    void anEmptySecretRemovesTheStoredOne() {
        String alert = "alerts: {%1$s: {type: webhook, url: 'http://127.0.0.1:1/', only: [job/%1$s], %2$s}}";
        cli.apply(alert.formatted(name, "secret: sesame")).succeeded();
        cli.apply(alert.formatted(name, "lag: 1m")).succeeded();
        assertThat(cli.run("show", "alerts", name).succeeded()).contains("secret:");
        cli.apply(alert.formatted(name, "secret: ''")).succeeded();
        assertThat(cli.run("show", "alerts", name).succeeded()).doesNotContain("secret:");
        cli.run("delete", "alerts", name).succeeded();
    }

    @Test
    void theFileInTheHelpOfApplyLeadsToAGoldTable() {
        shop.execute(
                "CREATE TABLE orders (id INT PRIMARY KEY, status TEXT, total INT); INSERT INTO orders VALUES (1, 'new', 7)");
        String help = cli.run("apply", "--help").succeeded();
        cli.apply(help.substring(help.indexOf("  connections:"))
                        .replace(
                                "db.example.com",
                                "127.0.0.1, port: " + shop.server().port())
                        .replace("${SHOP_PASSWORD}", Mysql.PASSWORD)
                        .replace("database: shop", "database: " + shop.name())
                        .replace("copy_shop", name + "_" + shop.name())
                        .replaceAll("\\b(shop|copy|sales)\\b", name))
                .succeeded();
        cli.run("sync", "jobs", name).succeeded();
        cli.run("sync", "layers", name).succeeded();
        assertThat(cli.value("SELECT revenue FROM gold." + name)).isEqualTo("7");
        cli.run("delete", "layers", name, "--purge", "--yes").succeeded();
        cli.run("delete", "jobs", name, "--purge", "--yes").succeeded();
    }

    @Test
    void tokensAndCatalogClientsAreMadeAndRevoked() {
        String token = cli.run("token", name).succeeded().strip();
        assertThat(new ApiClient(tarn.url(), token)
                        .call("GET", "/me", null)
                        .get("role")
                        .asText())
                .isEqualTo("viewer");
        assertThat(cli.run("list", "tokens").succeeded()).contains(name).doesNotContain(token);
        cli.run("delete", "token", name).succeeded();
        assertThat(cli.run("catalog-client", name, "--read", "*").succeeded()).contains("secret: ");
        cli.run("delete", "catalog-clients/" + name).succeeded();
        assertThat(cli.run("list", "catalog-clients").succeeded()).doesNotContain(name + " ");
    }

    @Test
    void everyCommandHasAnExampleAndCompletesInBash() throws IOException {
        String manual = Files.readString(Rig.PROJECT.resolve("docs/cli.md"));
        var commands = Pattern.compile("(?m)^  ([a-z-]+)  +[A-Z]")
                .matcher(cli.run().succeeded())
                .results()
                .map(found -> found.group(1))
                .toList();
        assertThat(commands).hasSizeGreaterThan(30).allSatisfy(command -> {
            assertThat(cli.run("help", command).succeeded()).containsPattern("(?s)Examples:.*tarn " + command);
            assertThat(manual).contains("`" + command);
        });
        var script = Files.writeString(
                Rig.newFolder("completion").resolve("tarn.bash"),
                cli.run("completion").succeeded());
        var bash = new ProcessBuilder("bash", "-c", """
                source "$0"
                COMP_WORDS=(tarn apply --dr) COMP_CWORD=2 COMP_LINE='tarn apply --dr'
                _complete_tarn 2>/dev/null
                echo "${COMPREPLY[*]}"
                """, script.toString());
        assertThat(Commands.run(bash).succeeded()).isEqualTo("--dry-run\n");
    }

    private String file(String jobFields) {
        return """
                connections:
                  %1$s: {type: mysql, host: 127.0.0.1, port: %2$d, user: %3$s, password: %4$s}
                jobs:
                  %1$s:
                    source: %1$s
                    database: %5$s
                %6$s
                """.formatted(name, shop.server().port(), Mysql.USER, Mysql.PASSWORD, shop.name(), jobFields);
    }
}
