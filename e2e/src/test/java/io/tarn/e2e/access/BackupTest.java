package io.tarn.e2e.access;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.common.job.JobStatus;
import io.tarn.common.state.Database;
import io.tarn.common.state.StateCopy;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BackupTest {
    private final SourceDatabase source = Rig.mysql()
            .newDatabase(
                    "CREATE TABLE t (id INT PRIMARY KEY, amount INT)",
                    "INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)");
    private final String backup = Rig.newFolder("backup").resolve("today").toString();

    @Test
    void aBackupAndTheKeyBringEverythingBackAfterTheHomeIsLost() throws IOException {
        try (var tarn = new TarnProcess(Rig.newFolder("lost")).start()) {
            var api = tarn.api();
            var job = tarn.replicate(source);
            job.sync();
            api.put(
                    "layers",
                    "silver",
                    Map.of(
                            "kind",
                            "silver",
                            "table",
                            "s.t",
                            "key",
                            List.of("id"),
                            "sql",
                            "SELECT id, amount FROM " + job.lakeTable("t")));
            api.put(
                    "layers",
                    "gold",
                    Map.of("kind", "gold", "table", "g.t", "from", "s.t", "measures", Map.of("total", "sum(amount)")));
            change(job, "DELETE FROM t WHERE id = 2");
            api.refresh("gold", false);
            var mirror = mirror(tarn);
            var load = loadOfNewRows(job);
            var token = api.call("POST", "/tokens", Map.of("name", "reader"))
                    .path("token")
                    .asText();
            assertThat(tarn.run("rotate-key").succeeded()).contains(": 2");

            assertThat(tarn.run("backup", backup).succeeded()).contains("2 tables");
            change(job, "UPDATE t SET amount = amount + 1");
            var newestKey =
                    Files.readAllLines(tarn.home().resolve("secret-key")).getFirst();
            tarn.stop();
            PrivateFiles.deleteTree(tarn.home());
            source.execute("INSERT INTO t VALUES (4, 100)");

            assertThat(tarn.run("restore", backup).output()).contains("another key", "TARN_SECRET_KEY");
            assertThat(tarn.with(Map.of("TARN_SECRET_KEY", newestKey))
                            .run("restore", backup)
                            .succeeded())
                    .contains(load.name());
            assertThat(tarn.run("restore", backup).output()).contains("already holds");
            tarn.start();

            assertGoesOnFromItsPosition(job);
            await().ignoreExceptions()
                    .untilAsserted(() -> assertThat(new ApiClient(tarn.url(), token)
                                    .sql("SELECT total FROM g.t")
                                    .text())
                            .containsExactly(List.of("142")));
            assertThat(mirror.assertLakeEqualsMysql().tables().get("t").state())
                    .isEqualTo(JobStatus.TableState.CURRENT);
            assertThatThrownBy(load::sync).hasMessageContainingAll("POSITION_LOST", "reset");
            load.post("reset");
            load.sync();
            assertThat(loaded(load)).isEqualTo(source.query("SELECT id, amount FROM t ORDER BY id"));
            assertThat(Commands.run(new ProcessBuilder(
                                    "grep", "-rlF", "-e", Mysql.PASSWORD, "-e", token, "-e", newestKey, backup))
                            .output())
                    .isEmpty();
        }
    }

    @Test
    void aBackupWithoutFilesHoldsThemInAWarehouseThatMovesOn() {
        try (var tarn = Rig.newTarn()
                .with(Rig.minio().warehouseSettings(Rig.newName("backup")))
                .start()) {
            var job = tarn.replicate(source);
            job.sync();
            assertThat(tarn.run("backup", "--hold", "7d", backup).succeeded()).contains("held in the warehouse for 7d");
            assertThat(tarn.run("backup", backup).output()).contains("not empty");
            assertThat(tarn.run("restore", backup).output()).contains("IN_USE");
            var snapshot = tarn.api()
                    .sql("SELECT snapshot_id FROM tarn.snapshots WHERE is_current")
                    .text();
            try (var state =
                    new StateCopy(URI.create(requireNonNull(tarn.environment().get("TARN_POSTGRES_URL"))))) {
                assertThat(state.query(
                                "SELECT snapshot_id FROM snapshot_holds WHERE until > now() + interval '6 days'"))
                        .isEqualTo(snapshot);
            }
            change(job, "UPDATE t SET amount = 0 WHERE id = 1");
            change(job, "ALTER TABLE t ADD note TEXT");
            tarn.stop();

            tarn.with(Map.of("TARN_POSTGRES_URL", Rig.newPostgresDatabase()))
                    .run("restore", backup)
                    .succeeded();
            tarn.start();
            source.execute("INSERT INTO t VALUES (4, 40, 'after')");

            assertGoesOnFromItsPosition(job);
        }
    }

    @Test
    void aMirrorGoesOnAndALoadStopsInAClickHouseThatIsAheadOfTheBackup() {
        try (var tarn = Rig.newTarn().start()) {
            var job = tarn.replicate(source);
            job.sync();
            var mirror = mirror(tarn);
            var load = loadOfNewRows(job);
            var idle = loadOfNewRows(job);
            idle.post("pause");
            var done = new Load(tarn).define(definition(job, "") + "\ninterval: once");
            done.sync();
            tarn.run("backup", backup).succeeded();
            for (var statement : List.of(
                    "UPDATE t SET amount = 11 WHERE id = 1",
                    "DELETE FROM t WHERE id = 2",
                    "INSERT INTO t VALUES (4, 40)",
                    "UPDATE t SET amount = 12 WHERE id = 1")) {
                change(job, statement);
                mirror.sync();
            }
            load.sync();
            tarn.stop();

            tarn.with(Map.of("TARN_POSTGRES_URL", Rig.newPostgresDatabase()))
                    .run("restore", backup)
                    .succeeded();
            source.execute(
                    "UPDATE t SET amount = 13 WHERE id = 1; INSERT INTO t VALUES (2, 22); DELETE FROM t WHERE id = 4");
            tarn.start();

            assertGoesOnFromItsPosition(job);
            mirror.assertLakeEqualsMysql();
            // The restored lake never had row 4, so it has no deletion to pass on.
            assertThatThrownBy(load::sync).hasMessageContainingAll("POSITION_LOST", "restored", "reset");
            load.post("reset");
            load.sync();
            assertThat(done.sync().error()).isNull();

            idle.post("resume");
            assertThatThrownBy(idle::sync).hasMessageContaining("into.continue_in");
            var restore = requireNonNull(idle.status().error()).replaceFirst("(?s).*'(restore-.*)'.*", "$1");
            idle.define(definition(job, ", continue_in: " + restore)).sync();
            idle.define(definition(job, "")).sync();
            assertThat(List.of(loaded(load), loaded(idle)))
                    .containsOnly(source.query("SELECT id, amount FROM t ORDER BY id"));
        }
    }

    @Test
    void aCatalogFromBeforeThereWereViewsCanBeSaved() {
        var postgres = Rig.newPostgresDatabase();
        Database.migrate(URI.create(postgres));
        try (var state = new StateCopy(URI.create(postgres))) {
            state.query("ALTER TABLE tables DROP COLUMN kind");
            state.commit();
        }
        try (var tarn = new TarnProcess(Rig.newFolder("older"))
                .with(Map.of("TARN_POSTGRES_URL", postgres, "TARN_SECRET_KEY", "A".repeat(43)))) {
            assertThat(tarn.run("backup", backup).succeeded()).contains("Saved the state");
        }
    }

    private Job mirror(TarnProcess tarn) {
        var mirror = tarn.replicate(source, Map.of("destination", "clickhouse"));
        mirror.sync();
        return mirror;
    }

    private static Load loadOfNewRows(Job job) {
        var load = new Load(job.tarn()).define(definition(job, ""));
        load.sync();
        return load;
    }

    private static String definition(Job job, String into) {
        return "from: {connection: lake, table: %s}\ninto: {connection: clickhouse, table: '@.t', create: true%s}\nkey: id"
                .formatted(job.lakeTable("t"), into);
    }

    private static List<List<String>> loaded(Load load) {
        return load.tarn()
                .api()
                .sql(load.named("SELECT id, amount FROM @.t ORDER BY id"))
                .text();
    }

    private void change(Job job, String statement) {
        source.execute(statement);
        job.sync();
    }

    private static void assertGoesOnFromItsPosition(Job job) {
        assertThat(job.assertLakeEqualsMysql().tables().values())
                .allMatch(table -> table.reloads() == 0 && table.changes() > 0);
    }
}
