package io.tarn.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.ApiClient;
import io.tarn.common.problem.TarnException;
import io.tarn.e2e.Relay;
import io.tarn.e2e.Traffic;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A MySQL whose every transaction moves money between two tables and notes it in a third, and its pipeline in Tarn. */
final class Bank implements AutoCloseable {
    static final List<String> JOBS = List.of("lake", "copy");

    private static final int ACCOUNTS = 1000;
    private static final Duration LIMIT = Duration.ofMinutes(3);

    /** Both numbers are 0 between any two transactions. */
    private static final String IMBALANCE = """
            SELECT (SELECT sum(balance) FROM bank.checking) + (SELECT sum(balance) FROM bank.savings),
                   (SELECT sum(balance) FROM bank.savings) - (SELECT sum(amount) FROM bank.transfers)""";

    private final Path folder = Rig.newFolder("mysql");
    private final Random seeds;
    private final Set<List<String>> imbalances = ConcurrentHashMap.newKeySet();
    private final AtomicLong audits = new AtomicLong();
    private final SourceDatabase database;
    private final Relay relay;
    private Mysql mysql = Mysql.forTests(folder, List.of());
    private Traffic traffic;
    private volatile boolean closed;

    Bank(long seed) throws IOException {
        seeds = new Random(seed);
        database = mysql.newDatabase("""
                CREATE TABLE checking (id INT PRIMARY KEY, balance BIGINT NOT NULL);
                CREATE TABLE savings LIKE checking;
                CREATE TABLE transfers (id INT PRIMARY KEY AUTO_INCREMENT, branch INT NOT NULL, amount INT NOT NULL);
                INSERT INTO checking WITH RECURSIVE d (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < %d) SELECT n, 0 FROM d;
                INSERT INTO savings SELECT * FROM checking;
                INSERT INTO transfers VALUES (1, 0, 0);
                ANALYZE TABLE checking, savings""".formatted(ACCOUNTS));
        relay = new Relay(mysql.port());
        traffic = new Traffic(database, seeds.nextLong(), Bank::transfer);
    }

    /** A job to the lake, a mirror, silver and gold, and an auditor that queries the lake until the bank closes. */
    void define(ApiClient api) {
        var connection = new HashMap<>(mysql.connectionDefinition());
        connection.put("port", relay.port());
        api.put("connections", "bank", connection);
        var job = new HashMap<String, Object>(
                Map.of("source", "bank", "database", database.name(), "commit_interval", "1s", "namespace", "bank"));
        api.put("jobs", "lake", job);
        job.putAll(Map.of("destination", "clickhouse", "namespace", "copy"));
        api.put("jobs", "copy", job);
        api.sync("lake");
        api.put(
                "layers",
                "large",
                Map.of(
                        "kind",
                        "silver",
                        "table",
                        "silver.large",
                        "key",
                        List.of("id"),
                        "sql",
                        "SELECT id, branch, amount FROM bank.transfers WHERE abs(amount) > 100"));
        api.put(
                "layers",
                "branches",
                Map.of(
                        "kind",
                        "gold",
                        "table",
                        "gold.branches",
                        "from",
                        "silver.large",
                        "dimensions",
                        List.of("branch"),
                        "measures",
                        Map.of("moved", "sum(amount)")));
        Thread.startVirtualThread(() -> audit(api));
    }

    Relay relay() {
        return relay;
    }

    /** Its open transactions fail, as an application's would. */
    void restart() throws IOException {
        mysql.close();
        assertThatThrownBy(traffic::close).hasRootCauseInstanceOf(Exception.class);
        mysql = Mysql.forTests(folder, List.of());
        traffic = new Traffic(database, seeds.nextLong(), Bank::transfer);
    }

    /** Returns once both jobs have committed all that MySQL has now. */
    void awaitCommits(ApiClient api) {
        traffic.awaitCommits(1);
        JOBS.forEach(job -> patiently(() -> api.sync(job)));
    }

    /** Returns once the auditor has had another answer. */
    void awaitAudit() {
        long before = audits.get();
        await("a query of the lake").atMost(LIMIT).until(() -> audits.get() > before);
    }

    /** @return how many queries saw only whole transactions */
    long assertAllEqualsMysql(ApiClient api) {
        traffic.close();
        JOBS.forEach(job -> patiently(() -> api.sync(job)));
        patiently(() -> api.refresh("branches", false));
        for (String table : database.tables()) {
            var columns = table.equals("transfers") ? "id, branch, amount" : "id, balance";
            var query = "SELECT " + columns + " FROM %s ORDER BY id";
            assertSame(api, query.formatted("bank." + table), query.formatted(table));
            assertSame(api, query.formatted("copy." + table), query.formatted(table));
        }
        var large = " FROM transfers WHERE abs(amount) > 100";
        assertSame(api, "SELECT id, branch, amount FROM silver.large ORDER BY id", "SELECT *" + large + " ORDER BY id");
        assertThat(api.rollup("branches", List.of("branch")).text())
                .containsExactlyInAnyOrderElementsOf(
                        database.query("SELECT branch, sum(amount)" + large + " GROUP BY branch"));
        assertThat(api.status("lake").tables().get("checking").reloads())
                .as("no reload covered for lost changes")
                .isZero();
        assertThat(imbalances).as("what queries of the lake saw").containsExactly(List.of("0", "0"));
        return audits.get();
    }

    /** For a call that may fail while a fault has not worn off. */
    static void patiently(Runnable call) {
        await().atMost(LIMIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptionsInstanceOf(TarnException.class)
                .untilAsserted(call::run);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        try (var _ = mysql;
                relay) {
            traffic.close();
        }
    }

    private void assertSame(ApiClient api, String inTarn, String inMysql) {
        assertThat(api.sql(inTarn).text()).as(inTarn).isEqualTo(database.query(inMysql));
    }

    private void audit(ApiClient api) {
        while (!closed) {
            try {
                imbalances.add(api.sql(IMBALANCE).text().getFirst());
                audits.incrementAndGet();
            } catch (RuntimeException refused) {
                // During a fault a query may fail, but never lie.
            }
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
    }

    private static List<String> transfer(Random random) {
        int amount = random.nextInt(-500, 500);
        return List.of(
                "UPDATE checking SET balance = balance - %d WHERE id = %d"
                        .formatted(amount, 1 + random.nextInt(ACCOUNTS)),
                "UPDATE savings SET balance = balance + %d WHERE id = %d"
                        .formatted(amount, 1 + random.nextInt(ACCOUNTS)),
                "INSERT INTO transfers (branch, amount) VALUES (%d, %d)".formatted(random.nextInt(5), amount),
                "DO SLEEP(0.1)");
    }
}
