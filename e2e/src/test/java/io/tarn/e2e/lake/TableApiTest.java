package io.tarn.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.common.json.Json;
import io.tarn.common.query.UsedSnapshot;
import io.tarn.e2e.query.Http;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TableApiTest {
    private final ApiClient api = Rig.tarn().api();
    private final SourceDatabase shop = Rig.mysql().newDatabase("""
            CREATE TABLE t (id INT PRIMARY KEY, town VARCHAR(9));
            CREATE TABLE other (id INT PRIMARY KEY);
            INSERT INTO t VALUES (1, 'Oslo'), (2, 'Oslo'), (3, 'Oslo'), (4, 'Leeds')""");
    private Job job;
    private String table;

    @BeforeEach
    void replicate() {
        job = Rig.tarn()
                .replicate(
                        shop,
                        Map.of(
                                "commit_interval",
                                "1h",
                                "retention",
                                "3d",
                                "tables",
                                Map.of("t", Map.of("partition", "/{town, identity}", "retention", "2h"))));
        table = job.tablePath("t");
        job.sync();
    }

    @AfterEach
    void deleteJob() {
        job.close();
    }

    @Test
    void onlyIcebergTablesHaveAFormat() {
        assertThatThrownBy(() -> Rig.tarn().replicate(shop, Map.of("destination", "clickhouse", "format_version", 3)))
                .hasMessageContaining("'format_version' is for Iceberg tables");
    }

    @Test
    void listsAndDescribesTablesWithTheirPartitionsFilesAndSnapshots() {
        shop.execute("DELETE FROM t WHERE id = 1");
        job.sync();
        var described = job.describe("t");

        assertThat(get("/namespaces").findValuesAsText("name")).contains(described.namespace());
        assertThat(get("/namespaces/%s/tables".formatted(described.namespace())).findValuesAsText("name"))
                .containsExactly("other", "t");
        assertThat(described.writer()).isEqualTo("job/" + job.name());
        assertThat(described.columns())
                .extracting(column -> column.name() + " " + column.type())
                .containsExactly("id int", "town string");
        assertThat(described.partition()).isEqualTo("/{town, identity}");
        assertThat(described.retention()).hasToString("2h");
        assertThat(job.describe("other").retention()).hasToString("3d");
        assertThat(described.health().rows()).isEqualTo(3);
        assertThat(described.health().deleteRatio()).isEqualTo(0.25);
        assertThat(get(table + "/partitions"))
                .extracting(partition -> partition.get("partition").asText() + " " + partition.get("rows") + " "
                        + partition.get("deleted_rows"))
                .containsExactly("town=Leeds 1 0", "town=Oslo 2 1");
        assertThat(get(table + "/files").findValuesAsText("content"))
                .containsExactlyInAnyOrder("data", "data", "position_deletes");
        assertThat(get(table + "/files?page=2&limit=2")).hasSize(1);
        assertThat(get(table + "/snapshots?limit=1").findValuesAsText("id")).containsExactly(described.snapshotId());
    }

    @Test
    void refusesWhatDoesNotExistOrDoesNotFit() {
        assertRefused("GET", "/namespaces/none/tables", "NOT_FOUND");
        assertRefused("GET", job.tablePath("none"), "NOT_FOUND");
        assertRefused("POST", job.tablePath("a%00b") + "/compact", "INVALID_REQUEST");
        assertRefused("GET", table + "/files?page=0", "not a positive number");
        assertRefused("PUT", table + "/tags/main", "cannot name a tag");
        assertRefused("DELETE", table + "/tags/none", "has no tag 'none'");
        assertThatThrownBy(() -> api.call("PUT", table + "/tags/a", Map.of("snapshot_id", 7)))
                .hasMessageContaining("no snapshot with the id 7");
        assertThat(job.sync().error()).isNull();
    }

    @Test
    void aTagNamesASnapshotForQueriesAndStandsInThePurgesWay() {
        var first = job.describe("t").snapshotId();
        shop.execute("DELETE FROM t WHERE id < 3");
        job.sync();

        api.call("PUT", table + "/tags/audit", Map.of("snapshot_id", first, "expires_after", "1d"));

        assertThat(job.describe("t").tags()).singleElement().satisfies(tag -> {
            assertThat(tag.snapshotId()).isEqualTo(first);
            assertThat(tag.expiresAt())
                    .isBetween(
                            Instant.now().plus(Duration.ofHours(23)),
                            Instant.now().plus(Duration.ofDays(1)));
        });
        assertThat(api.sql("SELECT count() FROM %s FOR SYSTEM_VERSION AS OF 'audit'".formatted(job.lakeTable("t")))
                        .text())
                .containsExactly(List.of("4"));
        assertRefused("POST", table + "/purge", "[audit] keep old rows");
        api.call("DELETE", table + "/tags/audit", null);
        assertThat(job.describe("t").tags()).isEmpty();
        shop.execute("INSERT INTO t VALUES (5, 'Pune')");
        job.assertLakeEqualsMysql();
        assertThat(get("/jobs/%s/events".formatted(job.name())).findValuesAsText("level"))
                .doesNotContain("error");
    }

    @Test
    void compactsOnRequestAmidChangesThatWouldWaitAnHourForTheirCommit() {
        shop.execute("UPDATE t SET town = 'Leeds' WHERE id = 1; INSERT INTO t VALUES (5, 'Oslo')");
        job.sync();
        shop.execute("INSERT INTO other VALUES (1); UPDATE t SET town = 'Oslo' WHERE id = 4");

        assertThat(job.maintain("t", "compact").lastCompactionAt()).isNotNull();

        job.assertLakeEqualsMysql();
        job.pause();
        var health = job.maintain("t", "compact");
        assertThat(List.of(health.rows(), health.dataFiles(), health.deleteFiles()))
                .containsExactly(5L, 2L, 0L);
    }

    @Test
    void aSilverLayerHasItsOwnRetentionAndOutlivesPurges() {
        var name = Rig.newName("silver");
        var silver = "/namespaces/%s/tables/t".formatted(name);
        api.put(
                "layers",
                name,
                Map.of(
                        "kind",
                        "silver",
                        "table",
                        name + ".t",
                        "key",
                        List.of("id"),
                        "retention",
                        "1h",
                        "sql",
                        "SELECT * FROM " + job.lakeTable("t")));
        api.refresh(name, false);
        shop.execute("DELETE FROM t WHERE id < 3");
        job.sync();
        api.refresh(name, false);
        assertThat(get(silver).get("retention").asText()).isEqualTo("1h");

        api.call("POST", silver + "/purge", null);
        job.maintain("t", "purge");

        assertThat(get(silver).at("/health/deleted_rows").asLong()).isZero();
        shop.execute("DELETE FROM t WHERE id = 3");
        job.sync();
        api.refresh(name, false);
        assertThat(api.sql("SELECT id FROM %s.t".formatted(name)).text()).containsExactly(List.of("4"));
        api.delete("layers", name);
    }

    @Test
    void anotherEnginesTableInANestedNamespaceIsListedAndTaggedButNeverRewritten() {
        var namespace = Rig.newName("foreign") + ".eu";
        Commands.run(Python.against(Rig.tarn(), "-c", """
                import os, sys, pyarrow
                from pyiceberg.catalog.rest import RestCatalog
                catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                catalog.create_namespace(sys.argv[1])
                rows = pyarrow.table({"id": [1, 2]})
                catalog.create_table(sys.argv[1] + ".t", rows.schema).append(rows)""", namespace)).succeeded();
        var foreign = "/namespaces/%s/tables/t".formatted(namespace);

        api.call("PUT", foreign + "/tags/first", null);

        assertThat(get("/namespaces").findValuesAsText("name")).contains(namespace);
        assertThat(get("/namespaces/%s/tables".formatted(namespace)).findValuesAsText("name"))
                .containsExactly("t");
        assertThat(get(foreign + "/files")).hasSize(1);
        assertThat(api.sql("SELECT sum(id) FROM `%s`.t".formatted(namespace)).text())
                .containsExactly(List.of("3"));
        assertThat(get(foreign).at("/tags/0/name").asText()).isEqualTo("first");
        assertThat(get(foreign).at("/health/rows").asLong()).isEqualTo(2);
        assertRefused("POST", foreign + "/compact", "TABLE_NOT_OWNED");
        assertRefused("POST", foreign + "/purge", "TABLE_NOT_OWNED");
    }

    @Test
    void aReplyInAnyFormatNamesTheSnapshotThatATimeWasAnsweredFrom() {
        var first = job.describe("t");
        var between = Instant.now();
        shop.execute("DELETE FROM t WHERE id = 1");
        job.sync();
        var sql = "SELECT count() FROM %s FOR SYSTEM_TIME AS OF '%s'".formatted(job.lakeTable("t"), between);
        var used = new UsedSnapshot(
                job.lakeTable("t"), first.snapshotId(), first.health().lastCommitAt(), between, true);

        assertThat(api.sql(sql).snapshots()).containsExactly(used);
        for (String format : List.of("json", "jsonl", "csv", "parquet")) {
            assertThat(new Http(Rig.tarn())
                            .sql(Map.of("sql", sql, "format", format))
                            .headers()
                            .firstValue("Tarn-Snapshots"))
                    .hasValue(Json.write(List.of(used)));
        }
        assertThat(Rig.tarn().run("sql", sql).succeeded())
                .contains("snapshot " + used.snapshotId(), used.committedAt().toString());
    }

    @Test
    void aTimeWhoseSnapshotWasThinnedOutIsAnsweredWithAWarning() {
        api.call("PUT", table + "/tags/first", null);
        var first = job.describe("t").snapshotId();
        shop.execute("DELETE FROM t WHERE id = 1");
        job.sync();
        var between = Instant.now();
        var thinned = job.describe("t").snapshotId();
        shop.execute("DELETE FROM t WHERE id = 2");
        job.sync();
        job.pause();
        Commands.run(Python.against(Rig.tarn(), "-c", """
                import os, sys
                from pyiceberg.catalog.rest import RestCatalog
                catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                catalog.load_table(sys.argv[1]).maintenance.expire_snapshots().by_id(int(sys.argv[2])).commit()""", job.lakeTable("t"), thinned))
                .succeeded();
        var sql = "SELECT count() FROM %s FOR SYSTEM_TIME AS OF '%s'".formatted(job.lakeTable("t"), between);

        assertThat(api.sql(sql).snapshots()).singleElement().satisfies(used -> {
            assertThat(used.snapshotId()).isEqualTo(first);
            assertThat(used.exact()).isFalse();
        });
        assertThat(Rig.tarn().run("sql", sql).succeeded()).contains("may have changed");
    }

    private JsonNode get(String path) {
        return api.call("GET", path, null);
    }

    private void assertRefused(String method, String path, String why) {
        assertThatThrownBy(() -> api.call(method, path, null)).hasMessageContaining(why);
    }
}
