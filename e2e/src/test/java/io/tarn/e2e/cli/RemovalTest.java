package io.tarn.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RemovalTest {
    private final TarnProcess tarn = Rig.tarn();
    private final Cli cli = new Cli(tarn);
    private final String name = Rig.newName("removal");
    private final SourceDatabase shop = Rig.mysql()
            .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)");

    @Test
    void aJobsDataIsShownAndGoesOnlyWithConsent() {
        var job = tarn.replicate(shop);
        job.sync();
        var files = Path.of(URI.create(job.describe("t").location()));
        var refused = cli.run("delete", job.name(), "--purge");
        assertThat(refused.failed()).contains("--yes");
        assertThat(refused.out()).containsPattern(job.lakeTable("t") + " +2 ");
        job.assertLakeEqualsMysql();

        shop.execute("SET sql_log_bin = 0; INSERT INTO t VALUES (3, 30)");
        cli.run("reset", job.name(), "--yes").succeeded();
        job.assertLakeEqualsMysql();
        shop.execute("DELETE FROM t WHERE id = 1");
        job.assertLakeEqualsMysql();
        assertThat(files.resolve("data")).doesNotExist();

        String table = job.lakeTable("t");
        cli.run("delete", job.name(), "--purge", "--yes").succeeded();
        assertThat(cli.run("describe", table).failed()).contains("NOT_FOUND");
        assertThat(cli.run("delete", "jobs", job.name(), "--purge", "--yes").failed())
                .contains("NOT_FOUND");
    }

    @Test
    void whatADeletedJobLeftCanStillBePurged() {
        var job = tarn.replicate(shop);
        job.sync();
        String table = job.lakeTable("t");
        cli.run("delete", "job", job.name()).succeeded();
        assertThat(cli.value("SELECT count() FROM " + table)).isEqualTo("2");
        cli.run("delete", "job", job.name(), "--purge", "--yes").succeeded();
        assertThat(cli.run("describe", table).failed()).contains("NOT_FOUND");
    }

    @Test
    void aMirrorIsResetAndPurged() {
        var job = tarn.replicate(shop, Map.of("destination", "clickhouse", "namespace", name));
        job.sync();
        shop.execute("SET sql_log_bin = 0; INSERT INTO t VALUES (3, 30)");
        assertThat(cli.run("reset", job.name(), "--yes").succeeded()).contains(name + ".t");
        job.sync();
        assertThat(cli.value("SELECT sum(v) FROM %s.t".formatted(name))).isEqualTo("60");
        cli.run("delete", job.name(), "--purge", "--yes").succeeded();
        assertThat(tablesInClickHouse()).isEmpty();
    }

    @Test
    void layersAndLoadsAreResetAndPurged() {
        try (var job = tarn.replicate(shop)) {
            job.sync();
            cli.apply("""
                    layers:
                      %1$s_s: {kind: silver, table: %1$s_lake.s, key: [id], sql: 'SELECT id, v FROM %2$s'}
                      %1$s_g: {kind: gold, table: %1$s.g, from: %1$s_lake.s, measures: {total: sum(v)}}
                    loads:
                      %1$s_l: {from: {connection: lake, table: %2$s}, into: {connection: clickhouse, table: %1$s.l, create: true}}
                    """.formatted(name, job.lakeTable("t"))).succeeded();
            for (var each : List.of(name + "_s", name + "_g", name + "_l")) {
                cli.run("sync", each).succeeded();
                assertThat(cli.run("reset", each, "--yes", "--json").json().get("removed"))
                        .hasSize(1);
                assertThat(cli.run("sync", each).succeeded()).contains("current");
            }
            assertThat(cli.value("SELECT total FROM %s.g".formatted(name))).isEqualTo("30");
            assertThat(cli.value("SELECT sum(v) FROM %s.l".formatted(name))).isEqualTo("30");

            cli.apply(
                            "loads: {%1$s_2: {from: {connection: lake, table: %2$s}, into: {connection: clickhouse, table: %1$s.l}, paused: true}}"
                                    .formatted(name, job.lakeTable("t")))
                    .succeeded();
            assertThat(cli.run("reset", name + "_l", "--yes").failed()).contains("IN_USE", name + "_2");
            cli.run("delete", name + "_2").succeeded();
            assertThat(cli.run("delete", name + "_s", "--purge", "--yes").failed())
                    .contains("IN_USE");

            for (var each : List.of(name + "_l", name + "_g", name + "_s")) {
                cli.run("delete", each, "--purge", "--yes").succeeded();
            }
            assertThat(tablesInClickHouse()).isEmpty();
            assertThat(cli.run("tables").succeeded()).doesNotContain(name + "_lake");
        }
    }

    private JsonNode tablesInClickHouse() {
        return cli.run("browse", "clickhouse", name, "--json").json();
    }
}
