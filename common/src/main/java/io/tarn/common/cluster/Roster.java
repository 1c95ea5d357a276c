package io.tarn.common.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.state.Database;
import io.tarn.common.state.SecretCipher;
import io.tarn.common.state.Sql;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table of members in PostgreSQL, which alone says who is alive. Each member renews its row every second, and
 * removes those that have gone quiet. One that was only frozen puts its row back, and finds its work gone.
 */
public final class Roster implements AutoCloseable {
    static final Duration BEAT = Duration.ofSeconds(1);
    static final String APPLICATION = "tarn member ";

    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);
    private static final Duration SILENCE = Duration.ofSeconds(6);
    static final String ALIVE = "seen > now() - interval '%d seconds'".formatted(SILENCE.toSeconds());

    record Entry(String id, InetSocketAddress grid) {}

    /** A member as the API shows it. */
    public record Listed(String id, List<String> services, String address, Instant started, List<String> work) {}

    private final String id;
    private final ClusterSettings settings;

    /** With an event loop of its own, so that no busy service delays a heartbeat. */
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));

    private final Database database;
    private final Instant started = Instant.now();
    private final Set<String> kinds = ConcurrentHashMap.newKeySet();
    private final Thread heart = Thread.ofPlatform().daemon().name("heartbeat").unstarted(this::keepBeating);
    private volatile List<Entry> members = List.of();
    private @Nullable Admission admission;
    private boolean closed;
    private long steadySince = System.nanoTime();
    private long lastBeat = steadySince;

    Roster(String id, ClusterSettings settings, URI postgres) {
        this.id = id;
        this.settings = settings;
        database = new Database(vertx, postgres, Map.of("application_name", APPLICATION + id, "lock_timeout", "1s"));
    }

    public static List<Listed> list(Sql sql) {
        return sql.query("""
                        SELECT id, services, host || ':' || bus_port, started,
                          ARRAY(SELECT kind || '/' || name FROM placements WHERE member = id ORDER BY 1)
                        FROM members WHERE %s ORDER BY services, started""".formatted(ALIVE)).stream()
                .map(row -> new Listed(
                        row.getString(0),
                        List.of(row.getArrayOfStrings(1)),
                        row.getString(2),
                        row.getOffsetDateTime(3).toInstant(),
                        List.of(row.getArrayOfStrings(4))))
                .toList();
    }

    /** Fails unless this process fits the members that are alive. */
    BusKey enter(Warehouse warehouse, SecretCipher cipher) {
        database.transaction(sql -> {
            admission = Admission.request(sql, warehouse, cipher);
            return insert(sql);
        });
        tryToBeat();
        heart.start();
        return admitted().busKey();
    }

    /** The same for all members, and known only to those who can read the database. */
    String clusterName() {
        return database.first("SELECT name FROM cluster").orElseThrow().getString(0);
    }

    /** As of the last heartbeat, with this one, by id. */
    List<Entry> members() {
        return members;
    }

    /** Says whether units of this kind may be placed here. */
    void takes(String kind, boolean takes) {
        var _ = takes ? kinds.add(kind) : kinds.remove(kind);
        tryToBeat();
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            database.update("DELETE FROM members WHERE id = $1", id);
        } catch (RuntimeException e) {
            LOG.warn("The others will take a few seconds to see that this member has left. {}", e.getMessage());
        }
        vertx.close().await();
    }

    private void keepBeating() {
        do {
            LockSupport.parkNanos(BEAT.toNanos());
        } while (tryToBeat());
    }

    private synchronized boolean tryToBeat() {
        try {
            if (!closed) {
                beat();
            }
        } catch (RuntimeException e) {
            LOG.debug("A heartbeat failed", e);
        }
        return !closed;
    }

    private synchronized void beat() {
        if (database.update("UPDATE members SET seen = now(), kinds = $2 WHERE id = $1", id, kinds()) == 0) {
            rejoin();
        }
        long now = System.nanoTime();
        // After an outage of PostgreSQL all rows are old, so the others get the time to renew theirs.
        steadySince = now - lastBeat > SILENCE.toNanos() / 2 ? now : steadySince;
        lastBeat = now;
        var rows = database.query("SELECT id, host, grid_port, %s FROM members ORDER BY id".formatted(ALIVE));
        boolean steady = now - steadySince > SILENCE.toNanos() / 2;
        var known = members.stream().map(Entry::id).collect(toSet());
        members = rows.stream()
                .filter(row -> row.getBoolean(3) || (!steady && known.contains(row.getString(0))))
                .map(row -> new Entry(
                        row.getString(0),
                        new InetSocketAddress(InetAddress.ofLiteral(row.getString(1)), row.getInteger(2))))
                .toList();
        if (steady && members.size() < rows.size()) {
            evict();
        }
    }

    private void rejoin() {
        var other = "SELECT 1 FROM members WHERE certificate <> $1 OR bus_version <> $2";
        if (database.first(other, admitted().busKey().certificate(), Admission.BUS_VERSION)
                .isPresent()) {
            LOG.error(
                    "This member was taken for dead, and the cluster has started afresh since. It stops: start it again.");
            closed = true;
            // On a thread of its own, since stopping needs this object's lock.
            Thread.ofPlatform().start(() -> System.exit(1));
        } else {
            LOG.warn("This member was taken for dead, and its work has moved. It joins again.");
            insert(database);
        }
    }

    private Admission admitted() {
        return requireNonNull(admission);
    }

    private int insert(Sql sql) {
        return sql.update(
                """
                INSERT INTO members (id, bus_version, services, kinds, host, grid_port, bus_port, certificate, bus_key, warehouse_mark, started)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)""",
                id,
                Admission.BUS_VERSION,
                settings.services().toArray(String[]::new),
                kinds(),
                settings.host().getHostAddress(),
                settings.gridPort(),
                settings.busPort(),
                admitted().busKey().certificate(),
                admitted().encryptedBusKey(),
                admitted().warehouseMark(),
                started.atOffset(ZoneOffset.UTC));
    }

    /** A frozen member's open transaction would hold its locks for ever. Its leases get new tokens as its row goes. */
    private void evict() {
        database.execute("""
                SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()
                AND application_name IN (SELECT $1 || id FROM members WHERE NOT %s)""".formatted(ALIVE), APPLICATION);
        database.query("""
                        WITH dead AS (DELETE FROM members WHERE NOT %s RETURNING id, services),
                        fenced AS (UPDATE leases SET token = token + 1
                          WHERE name IN (SELECT kind || '/' || name FROM placements JOIN dead ON member = id))
                        SELECT id, array_to_string(services, ', ') FROM dead""".formatted(ALIVE))
                .forEach(row -> LOG.warn(
                        "Member {} ({}) has gone quiet, so its work moves.", row.getString(0), row.getString(1)));
    }

    private String[] kinds() {
        return kinds.toArray(String[]::new);
    }
}
