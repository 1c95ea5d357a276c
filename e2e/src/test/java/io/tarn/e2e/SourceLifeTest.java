package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What happens to a MySQL server over the years. */
class SourceLifeTest {
    private static final String TABLE =
            "CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE log (n INT); INSERT INTO t VALUES (1, 1); INSERT INTO log VALUES (1)";
    private static final String CHANGE = "UPDATE t SET n = n + 1; INSERT INTO log VALUES (2)";
    private static final List<String> GTIDS =
            List.of("--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON", "--log-slave-updates");

    @Test
    void aPurgedBinlogReloadsACopyAndStopsAHistory() {
        var source = Rig.mysql().newDatabase(TABLE, "CREATE TABLE gone (id INT PRIMARY KEY)");
        try (var copy = Rig.tarn().replicate(source);
                var history = Rig.tarn().replicate(source, Map.of("mode", "append"))) {
            List.of(copy, history).forEach(job -> {
                job.sync();
                job.pause();
            });
            source.execute(
                    CHANGE, "DROP TABLE gone; CREATE TABLE fresh (id INT PRIMARY KEY); INSERT INTO fresh VALUES (1)");
            purge(source);
            copy.resume();
            history.resume();
            var tables = copy.assertLakeEqualsMysql().tables();
            assertThat(tables.get("t").reloads()).isOne();
            assertThat(tables.get("gone").state()).isEqualTo(JobStatus.TableState.DROPPED);
            assertThat(Jobs.events(copy)).anyMatch(event -> event.contains("binlog was purged"));
            assertThat(Jobs.awaitFailure(history)).contains("BINLOG_PURGED", "existing: replace");
        }
    }

    @Test
    void thePositionOfIdleTablesMovesOnAndMakesNoSnapshots() {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var job = Rig.tarn().replicate(source, Map.of("commit_interval", "100ms"))) {
            var before = job.sync().position();
            var metadata = metadataLocation(job);
            source.execute("FLUSH BINARY LOGS");
            Rig.mysql()
                    .newDatabase(
                            TABLE, "CREATE USER %s; ALTER USER %1$s IDENTIFIED BY 'x'".formatted(Rig.newName("user")));
            await().until(() -> !job.status().position().equals(before));
            source.execute("FLUSH BINARY LOGS");
            job.sync();
            job.pause();
            purge(source, source.query("SHOW BINARY LOGS").getLast().getFirst());
            job.resume();
            assertEqualWithoutReloads(job);
            assertThat(metadataLocation(job)).isEqualTo(metadata);
        }
    }

    @Test
    void aConnectionThatDiesUnnoticedIsReplaced() throws IOException {
        var source = Rig.mysql().newDatabase(TABLE);
        try (var relay = new Relay(source.server().port());
                var job = Rig.tarn().replicate(source, Map.of("commit_interval", "1h"))) {
            reconnect(job, source.server(), Map.of("port", relay.port()));
            job.sync();
            relay.silenceOpenConnections();
            source.execute(CHANGE);
            await().until(() -> Jobs.events(job).stream().anyMatch(event -> event.contains("no heartbeat")));
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void theServerWaitsForASlowReader() {
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE wide (filler LONGTEXT)",
                        "INSERT INTO wide SELECT REPEAT('x', 3000000) FROM " + Jobs.numbers(8),
                        "SET GLOBAL net_write_timeout = 1");
        try (var job = Rig.tarn().replicate(source, Map.of("snapshot_rows_per_second", 1))) {
            job.sync();
            assertThat(Jobs.events(job)).contains("Loaded 8 rows.").noneMatch(event -> event.contains("MySQL at"));
        } finally {
            source.execute("SET GLOBAL net_write_timeout = DEFAULT");
        }
    }

    @Test
    void aJobMovesToAReplicaByGtidAndOutlivesItsRestart() throws IOException {
        var folder = Rig.newFolder("replica");
        var replicaFlags =
                Stream.concat(GTIDS.stream(), Stream.of("--server-id=2")).toList();
        try (var primary = Mysql.forTests(Rig.newFolder("primary"), GTIDS)) {
            var source = primary.newDatabase(TABLE);
            var job = Rig.tarn().replicate(source, Map.of("commit_interval", "200ms"));
            try (var replica = Mysql.forTests(folder, replicaFlags)) {
                var onReplica = new Job(job.tarn(), job.name(), replica.database(source.name()));
                replica.database("").execute("FLUSH BINARY LOGS; FLUSH BINARY LOGS", follow(primary));
                if (Mysql.isMariadb()) {
                    replica.database("").execute("SET sql_log_bin = 0; GRANT SLAVE MONITOR ON *.* TO tarn@localhost");
                }
                job.sync();
                job.pause();
                source.execute(CHANGE);
                await().ignoreExceptions()
                        .until(() ->
                                onReplica.source().query("SELECT * FROM log").size() == 2);
                reconnect(job, replica, Map.of());
                job.resume();
                assertEqualWithoutReloads(onReplica);

                var delay = Mysql.isMariadb()
                        ? "CHANGE MASTER TO MASTER_DELAY = 3600"
                        : "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 3600";
                replica.database("").execute("STOP REPLICA", delay, "START REPLICA");
                source.execute(CHANGE);
                await("the replica's delay is in the lag")
                        .until(() -> job.status().lagSeconds() > 2.5);
                replica.database("").execute("STOP REPLICA; RESET REPLICA ALL");
            }
            try (var promoted = Mysql.forTests(folder, replicaFlags);
                    var onPromoted = new Job(job.tarn(), job.name(), promoted.database(source.name()))) {
                onPromoted.source().execute(CHANGE);
                await().until(() -> job.status().state() == JobStatus.State.STREAMING);
                assertEqualWithoutReloads(onPromoted);
            }
        }
    }

    @Test
    void anotherServerWithoutThoseTransactionsIsLoadedAfresh() {
        var source = Rig.mysql().newDatabase(TABLE);
        var other = Rig.mysql(
                "--loose-gtid-mode=OFF",
                "--loose-enforce-gtid-consistency=OFF",
                "--loose-binlog-group-commit-sync-delay=10000");
        other.database("").execute("CREATE DATABASE " + source.name());
        other.database(source.name()).execute(TABLE, CHANGE);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            reconnect(job, other, Map.of());
            assertThat(new Job(job.tarn(), job.name(), other.database(source.name()))
                            .assertLakeEqualsMysql()
                            .tables()
                            .get("t")
                            .reloads())
                    .isOne();
        }
    }

    private static String follow(Mysql primary) {
        return (Mysql.isMariadb()
                        ? "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s', MASTER_USE_GTID = slave_pos; START REPLICA"
                        : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1; START REPLICA")
                .formatted(primary.port(), Mysql.USER, Mysql.PASSWORD);
    }

    private static void reconnect(Job job, Mysql server, Map<String, Object> changes) {
        var definition = new HashMap<>(server.connectionDefinition());
        definition.putAll(changes);
        job.tarn().api().put("connections", job.name(), definition);
    }

    private static String metadataLocation(Job job) {
        var path = "/v1/namespaces/%s/tables/%s"
                .formatted((Object[]) job.lakeTable("t").split("\\."));
        var load = HttpRequest.newBuilder(URI.create(job.tarn().catalogUrl() + path))
                .header("Authorization", "Bearer " + job.tarn().token())
                .build();
        try (var http = HttpClient.newHttpClient()) {
            return Json.read(
                            http.sendAsync(load, HttpResponse.BodyHandlers.ofString())
                                    .join()
                                    .body(),
                            JsonNode.class)
                    .required("metadata-location")
                    .asText();
        }
    }

    private static void purge(SourceDatabase source) {
        source.execute("FLUSH BINARY LOGS");
        purge(source, source.query("SHOW BINARY LOGS").getLast().getFirst());
    }

    /** The server keeps a file for as long as it thinks that a reader is in it. */
    private static void purge(SourceDatabase source, String firstKept) {
        await().until(() -> {
            source.execute("PURGE BINARY LOGS TO '%s'".formatted(firstKept));
            return source.query("SHOW BINARY LOGS").getFirst().getFirst().equals(firstKept);
        });
    }
}
