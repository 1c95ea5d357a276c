package io.tarn.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.common.state.Database;
import io.tarn.common.state.Leases;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Members;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import io.tarn.writer.load.PostgresLoads;
import io.tarn.writer.load.StagedLoads;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import java.net.URI;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Three processes: one with the gateway, the catalog and SQL, and two that each read, write and keep layers. */
class ClusterTest {
    private static final List<String> LOADS = List.of("one", "other");

    private static Members members;
    private static TarnProcess front;
    private static TarnProcess left;
    private static TarnProcess right;

    @BeforeAll
    static void startInNoParticularOrder() {
        members = new Members(Rig.newTarn().with(Map.of("TARN_LOG", "debug")), "gateway", "catalog");
        front = members.first();
        left = members.add("cdc", "writer", "query", "gateway").withJavaOptions("-Dtarn.snapshot.chunkRows=500");
        right = members.add("cdc", "writer", "query").withJavaOptions("-Dtarn.snapshot.chunkRows=500");
        members.start(left, right, front);
    }

    @AfterAll
    static void stop() {
        members.close();
    }

    @Test
    void oneLargeTablesChunksGoToAllReadersAndWriters() {
        var shop = Rig.mysql().newDatabase("""
                CREATE TABLE t (id INT PRIMARY KEY, day DATE, kind ENUM('a', 'b'), note VARCHAR(20), secret TEXT);
                SET sql_mode = '', cte_max_recursion_depth = 20000;
                INSERT INTO t WITH RECURSIVE d (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < 20000)
                SELECT n, IF(n = 700, '0000-00-00', '2025-01-01'), 1 + n MOD 2, CONCAT('é', n), NULL FROM d;
                ANALYZE TABLE t""");

        try (Job job = front.replicate(shop, Map.of("tables", Map.of("t", Map.of("partition", "/{kind, identity}"))))) {
            assertThat(job.assertLakeEqualsMysql().tables().get("t").snapshotRows())
                    .isEqualTo(20_000);
            // A member that is slow to answer gets no chunks, so a busy machine may need another load.
            await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
                front.api().reload(job.name(), "t");
                job.sync();
                assertThat(left.log() + right.log())
                        .containsPattern("Read chunk \\d+ of %s.t for another member".formatted(shop.name()))
                        .containsPattern("Wrote chunk \\d+ of load \\S+ for another member");
            });
            assertThat(front.api()
                            .sql("SELECT _tarn_unmapped FROM %s WHERE id = 700".formatted(job.lakeTable("t")))
                            .text())
                    .containsExactly(List.of("{\"day\":\"0000-00-00\"}"));

            shop.execute("UPDATE t SET note = 'new' WHERE id MOD 7 = 0; DELETE FROM t WHERE id MOD 11 = 0");
            job.assertLakeEqualsMysql();
            front.api()
                    .call(
                            "POST",
                            "/namespaces/%s/compact"
                                    .formatted(job.lakeTable("t").replace(".", "/tables/")),
                            null);
            assertThat(front.api().verify(job.name(), false).equal()).isTrue();
        }
    }

    @Test
    void workSpreadsAndMovesWhenAMemberStopsJoinsDiesOrFreezes() {
        var shop = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, n INT); CREATE TABLE log LIKE t; INSERT INTO t VALUES (); INSERT INTO log VALUES ()");
        var jobs = Stream.generate(() -> front.replicate(shop, Map.of("commit_interval", "1s")))
                .limit(4)
                .toList();
        jobs.forEach(Job::sync);
        front.api()
                .put(
                        "layers",
                        "clean",
                        Map.of(
                                "kind",
                                "silver",
                                "table",
                                "silver.clean",
                                "key",
                                List.of("id"),
                                "sql",
                                "SELECT id, n FROM " + jobs.getFirst().lakeTable("t")));
        front.api()
                .put(
                        "layers",
                        "total",
                        Map.of(
                                "kind",
                                "gold",
                                "table",
                                "gold.total",
                                "from",
                                "silver.clean",
                                "dimensions",
                                List.of("n"),
                                "measures",
                                Map.of("rows", "count()")));
        for (String load : LOADS) {
            front.api()
                    .put(
                            "loads",
                            load,
                            Map.of(
                                    "from",
                                            Map.of(
                                                    "connection",
                                                    "lake",
                                                    "table",
                                                    jobs.getFirst().lakeTable("log")),
                                    "into",
                                            Map.of(
                                                    "connection",
                                                    "clickhouse",
                                                    "table",
                                                    "loaded." + load,
                                                    "create",
                                                    true),
                                    "interval", "1s"));
        }
        awaitEvenSpread(jobs);

        left.stop();
        assertCommittingAgain(shop, jobs);
        assertThat(jobs)
                .allSatisfy(job -> assertThat(front.api()
                                .call("GET", "/jobs/%s/events".formatted(job.name()), null)
                                .toString())
                        .as("a clean hand-over is no error")
                        .doesNotContain("\"error\""));

        members.start(left);
        awaitEvenSpread(jobs);
        right.kill();
        assertCommittingAgain(shop, jobs);

        members.start(right);
        awaitEvenSpread(jobs);
        Commands.signal(left.process().toHandle(), "STOP");
        try {
            assertCommittingAgain(shop, jobs);
        } finally {
            Commands.signal(left.process().toHandle(), "CONT");
        }
        shop.execute("UPDATE t SET n = id");
        awaitEvenSpread(jobs);

        jobs.forEach(Job::assertLakeEqualsMysql);
        front.api().refresh("total", false);
        assertThat(front.api().rollup("total", List.of()).text()).isEqualTo(shop.query("SELECT count(*) FROM t"));
        for (String load : LOADS) {
            front.api().call("POST", "/loads/%s/sync".formatted(load), null);
            assertThat(front.api()
                            .sql("SELECT id FROM loaded.%s ORDER BY id".formatted(load))
                            .text())
                    .isEqualTo(shop.query("SELECT id FROM log ORDER BY id"));
            front.api().delete("loads", load);
        }
        List.of("total", "clean").forEach(layer -> front.api().delete("layers", layer));
        jobs.forEach(Job::close);
    }

    @Test
    void aLockHoldsAcrossGateways() throws Exception {
        execute("INSERT INTO tarn.locks VALUES ('connection/contested', '%s')".formatted(idOf(front)));

        var put = CompletableFuture.supplyAsync(
                () -> members.api(left)
                        .put("connections", "contested", Rig.mysql().connectionDefinition()),
                Thread::startVirtualThread);
        members.api(left).put("connections", "other", Rig.mysql().connectionDefinition());
        assertThatThrownBy(() -> put.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);

        execute("DELETE FROM tarn.locks");
        assertThat(put.join().path("name").asText()).isEqualTo("contested");
    }

    @Test
    void aLoginAtOneGatewayHoldsAtAnother() {
        front.api().put("users", "ada", Map.of("password", "a long enough password"));

        var cookie = new RawHttp(front.url(), null)
                .send(
                        "POST",
                        "/api/v1/login",
                        "{'user': 'ada', 'password': 'a long enough password'}",
                        "X-Requested-With",
                        "test")
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", 2)[0];

        assertThat(new RawHttp(left.url(), null)
                        .send("GET", "/api/v1/me", "", "Cookie", cookie)
                        .text())
                .contains("\"ada\"");
    }

    @Test
    void aWriterWithAnOldTokenCannotTouchWhatIsStaged() {
        var vertx = Vertx.vertx();
        try {
            var url = URI.create(Rig.newPostgresDatabase());
            Database.migrate(url);
            var database = new Database(vertx, url);
            var leases = new Leases(database);
            var load = UUID.randomUUID();
            var stale = new PostgresLoads(database).fencedBy("job/j", leases.claim("job/j"));
            var current = new PostgresLoads(database).fencedBy("job/j", leases.claim("job/j"));
            current.save("job/j", new StagedLoads.Entry(load, 1, "layout"));
            current.saveChunk(load, new StagedLoads.Chunk(0, "marker", List.of("file")));

            assertThat(List.<Runnable>of(
                            () -> stale.saveChunk(load, new StagedLoads.Chunk(0, "stale", List.of())),
                            () -> stale.save("job/j", new StagedLoads.Entry(load, 1, "stale")),
                            () -> stale.removeChunks(load, 0),
                            () -> stale.remove(load)))
                    .allSatisfy(change -> assertThatThrownBy(change::run).hasMessageStartingWith("FENCED"));
            assertThat(current.files(load, 0)).containsExactly("file");
            assertThat(current.list("job/j")).containsExactly(new StagedLoads.Entry(load, 1, "layout"));
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void theBusSpeaksOnlyTlsAndOnlyToMembers() {
        var address = front.api()
                .call("GET", "/members", null)
                .get(0)
                .path("address")
                .asText()
                .split(":", 2);
        var vertx = Vertx.vertx();
        var closed = new CompletableFuture<Boolean>();
        try {
            var client = vertx.createNetClient(
                    new NetClientOptions().setSsl(true).setTrustAll(true).setHostnameVerificationAlgorithm(""));
            // In TLS 1.3 a client learns of its refusal only after its side of the handshake.
            client.connect(Integer.parseInt(address[1]), address[0])
                    .onFailure(closed::completeExceptionally)
                    .onSuccess(socket -> socket.exceptionHandler(closed::completeExceptionally));

            assertThatThrownBy(() -> closed.get(1, TimeUnit.MINUTES))
                    .rootCause()
                    .hasMessageContaining("certificate_required");
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void aProcessThatDoesNotFitIsRefused() {
        var alone = new TarnProcess(Rig.newFolder("member"));
        assertThat(alone.run("serve", "cdc").output())
                .contains(
                        "a cluster cannot use embedded servers",
                        "TARN_POSTGRES_URL, TARN_CLICKHOUSE_URL, TARN_WAREHOUSE");

        var elsewhere = members.add("cdc")
                .with(Map.of("TARN_WAREHOUSE", Rig.newFolder("own").toString()));
        assertThat(elsewhere.run("serve", "cdc").output()).contains("is not the one that the other members use");

        var otherKey = members.add("cdc").with(Map.of("TARN_SECRET_KEY", "B".repeat(42) + "A="));
        assertThat(otherKey.run("serve", "cdc").output()).contains("TARN_SECRET_KEY is not the one");

        assertThat(members.add().run("serve").output()).contains("a cluster uses the database");

        var outlived = members.add("gateway");
        members.start(outlived);
        execute("""
                INSERT INTO tarn.members VALUES ('newer', 999, '{}', '{}', '127.0.0.1', 1, 1, '', '', '', now(), now() + interval '1 hour')""");
        try {
            assertThat(members.add("cdc").run("serve", "cdc").output()).contains("the cluster speaks bus version 999");

            execute("DELETE FROM tarn.members WHERE id = '%s'".formatted(idOf(outlived)));
            assertThat(outlived.process().onExit()).succeedsWithin(Duration.ofMinutes(2));
            assertThat(outlived.log()).contains("the cluster has started afresh");
        } finally {
            execute("DELETE FROM tarn.members WHERE id = 'newer'");
        }
    }

    private static String idOf(TarnProcess member) {
        return member.log().replaceFirst("(?s).*as member (\\w+).*", "$1");
    }

    private static void assertCommittingAgain(SourceDatabase shop, List<Job> jobs) {
        shop.execute("INSERT INTO t VALUES (); INSERT INTO log VALUES ()");
        jobs.forEach(Job::sync);
        assertThat(jobs)
                .allSatisfy(job -> assertThat(front.api()
                                .sql("SELECT count() FROM " + job.lakeTable("t"))
                                .text())
                        .isEqualTo(shop.query("SELECT count(*) FROM t")));
    }

    private static void awaitEvenSpread(List<Job> jobs) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(250))
                .untilAsserted(() -> {
                    for (var member : List.of(left, right)) {
                        var work = members.work(member);
                        assertThat(jobs)
                                .filteredOn(job -> work.contains("job/" + job.name()))
                                .hasSizeBetween(1, 3);
                        assertThat(work)
                                .anyMatch(unit -> unit.startsWith("writer/"))
                                .anyMatch(unit -> unit.startsWith("load/"));
                        assertThat(work)
                                .filteredOn(unit -> unit.startsWith("layer/"))
                                .hasSize(1);
                    }
                });
        jobs.forEach(Job::sync);
    }

    private static void execute(String statement) {
        var url = URI.create(front.environment().get("TARN_POSTGRES_URL"));
        var login = url.getUserInfo().split(":", 2);
        try (var connection = DriverManager.getConnection(
                        "jdbc:postgresql://%s:%d%s".formatted(url.getHost(), url.getPort(), url.getPath()),
                        login[0],
                        login[1]);
                var sql = connection.createStatement()) {
            sql.execute(statement);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
