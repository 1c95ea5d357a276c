package io.tarn.e2e.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two processes that share only PostgreSQL and the warehouse. */
final class TwoInstancesTest {
    private static final int WRITERS = 32;
    private static final int COMMITS_EACH = 6;
    private static final String TABLE = "/v1/namespaces/race/tables/t";

    private static TarnProcess first;
    private static TarnProcess second;

    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final Set<Long> refused = ConcurrentHashMap.newKeySet();
    private final AtomicLong ids = new AtomicLong();
    private final AtomicInteger cutOff = new AtomicInteger();

    @BeforeAll
    static void start() {
        first = Rig.newTarn().withJavaOptions("-Dtarn.catalog.tokenSeconds=2");
        var shared = new HashMap<>(first.environment());
        shared.keySet().retainAll(Set.of("TARN_POSTGRES_URL", "TARN_CLICKHOUSE_URL", "TARN_TOKEN"));
        shared.put("TARN_WAREHOUSE", first.home().resolve("warehouse").toString());
        second = new TarnProcess(Rig.newFolder("tarn")).with(shared);
        first.start();
    }

    @BeforeEach
    void startTheSecond() {
        second.start();
    }

    @AfterEach
    void killTheSecond() {
        second.kill();
    }

    @AfterAll
    static void stop() {
        first.close();
    }

    @Test
    void racingWritersLoseNoAcknowledgedCommitWhenOneInstanceIsKilled() {
        http(first).send("POST", "/v1/namespaces", Requests.namespace("race"));
        http(second).send("POST", "/v1/namespaces/race/tables", Requests.table("t"));
        var race = CompletableFuture.runAsync(
                () -> IntStream.range(0, WRITERS)
                        .boxed()
                        .gather(Gatherers.mapConcurrent(WRITERS, this::write))
                        .forEach(_ -> {}),
                Thread::startVirtualThread);
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> acknowledged.size() >= WRITERS * COMMITS_EACH / 4 || race.isDone());
        second.kill();
        race.orTimeout(3, TimeUnit.MINUTES).join();

        var table = load();
        var applied = new ArrayList<Long>();
        SnapshotUtil.ancestorsOf(table.currentSnapshot().snapshotId(), table::snapshot)
                .forEach(snapshot -> applied.add(snapshot.snapshotId()));
        table.properties().keySet().stream()
                .filter(key -> key.matches("\\d+"))
                .map(Long::valueOf)
                .forEach(applied::add);
        assertThat(cutOff).hasPositiveValue();
        assertThat(refused).isNotEmpty();
        assertThat(acknowledged).hasSize(WRITERS * COMMITS_EACH);
        assertThat(applied).containsExactlyInAnyOrderElementsOf(acknowledged);
    }

    @Test
    void tokensExpireAndARevocationHoldsOnAllInstancesAtOnce() throws IOException {
        var client = NamedClient.create(first, List.of("*"), List.of());
        try (var engine = new RESTCatalog()) {
            // On a slow machine, its first token can expire before it is used.
            await().ignoreExceptions().untilAsserted(() -> engine.initialize("engine", client.oauthProperties()));
            var shortLived = new RawHttp(second.catalogUrl(), client.accessToken());
            await().until(() -> shortLived.send("GET", "/v1/config").status() == 401);
            // It has renewed its token meanwhile.
            await().ignoreExceptions().until(() -> !engine.namespaceExists(Namespace.of("absent")));
        }
        var fromSecond = new NamedClient(second, client.name(), client.secret());
        var token = fromSecond.accessToken();
        var logins = List.of(
                fromSecond.http(), new RawHttp(second.catalogUrl(), token), new RawHttp(first.catalogUrl(), token));
        assertThat(logins).allMatch(login -> login.send("GET", "/v1/config").status() == 200);

        first.api().delete("catalog-clients", client.name());

        assertThat(logins).allMatch(login -> login.send("GET", "/v1/config").status() == 401);
        assertThat(fromSecond.askForToken().status()).isEqualTo(401);
    }

    /** Half of the writers add snapshots, which conflict. The others set properties, which the catalog must merge. */
    private int write(int writer) {
        var instance = writer % 2 == 0 ? first : second;
        for (int done = 0; done < COMMITS_EACH; ) {
            long id = ids.incrementAndGet();
            var body = writer < WRITERS / 2 ? addSnapshot(id) : Requests.setProperty(Long.toString(id));
            var key = UUID.randomUUID().toString();
            RawHttp.Reply reply;
            try {
                reply = http(instance).send("POST", TABLE, body, "Idempotency-Key", key);
            } catch (CompletionException _) {
                cutOff.incrementAndGet();
                instance = first;
                reply = http(instance).send("POST", TABLE, body, "Idempotency-Key", key);
            }
            assertThat(reply.status()).as(reply.text()).isIn(200, 409);
            (reply.status() == 200 ? acknowledged : refused).add(id);
            done += reply.status() == 200 ? 1 : 0;
        }
        return writer;
    }

    private static String addSnapshot(long id) {
        var base = load();
        var parent =
                base.currentSnapshot() == null ? null : base.currentSnapshot().snapshotId();
        return """
                {'requirements': [{'type': 'assert-ref-snapshot-id', 'ref': 'main', 'snapshot-id': %2$s}],
                 'updates': [
                   {'action': 'add-snapshot', 'snapshot': {'snapshot-id': %1$d, %3$s 'sequence-number': %4$d,
                     'timestamp-ms': %5$d, 'manifest-list': '%6$s/%1$d.avro', 'summary': {'operation': 'append'}}},
                   {'action': 'set-snapshot-ref', 'ref-name': 'main', 'type': 'branch', 'snapshot-id': %1$d}]}""".formatted(
                        id,
                        parent,
                        parent == null ? "" : "'parent-snapshot-id': " + parent + ",",
                        base.nextSequenceNumber(),
                        System.currentTimeMillis(),
                        base.location());
    }

    private static TableMetadata load() {
        return TableMetadataParser.fromJson(
                http(first).send("GET", TABLE).json().get("metadata"));
    }

    private static RawHttp http(TarnProcess instance) {
        return new RawHttp(instance.catalogUrl(), first.token());
    }
}
