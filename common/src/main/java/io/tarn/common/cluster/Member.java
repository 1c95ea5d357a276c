package io.tarn.common.cluster;

import io.tarn.common.bus.Network;
import io.tarn.common.bus.Unit;
import io.tarn.common.state.Database;
import io.tarn.common.state.Leases;
import io.tarn.common.state.SecretCipher;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** This process as one of several. */
public final class Member implements Cluster {
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(5);
    private static final Duration LONGEST_GREETING = Duration.ofSeconds(10);
    private static final int CONNECT_MILLIS = 5_000;

    private final Roster roster;
    private final Vertx vertx;
    private final Database database;
    private final Placements placements;
    private final Locks locks;
    private final ClusterNetwork network;
    private final Map<String, Share> shares = new ConcurrentHashMap<>();

    private Member(String id, Roster roster, Vertx vertx, URI postgres) {
        this.roster = roster;
        this.vertx = vertx;
        database = new Database(vertx, postgres, Map.of("application_name", Roster.APPLICATION + id));
        placements = new Placements(database, id);
        locks = new Locks(database, id);
        network = new ClusterNetwork(id, vertx, roster, placements, shares);
        network.exchange().open().await();
    }

    /** PostgreSQL's tables must be up to date. Fails with {@code CONFLICT} if the process does not fit the cluster. */
    public static Member join(ClusterSettings settings, URI postgres, Warehouse warehouse, SecretCipher cipher) {
        var id = UUID.randomUUID().toString().substring(24);
        var roster = new Roster(id, settings, postgres);
        try {
            var bus = roster.enter(warehouse, cipher)
                    .options()
                    .setHost(settings.host().getHostAddress())
                    .setPort(settings.busPort())
                    .setConnectTimeout(CONNECT_MILLIS);
            var vertx = Vertx.builder()
                    .with(new VertxOptions().setEventBusOptions(bus))
                    .withClusterManager(Grid.manager(id, settings, roster))
                    .buildClustered()
                    .await();
            return new Member(id, roster, vertx, postgres);
        } catch (Exception e) {
            roster.close();
            throw e;
        }
    }

    public Vertx vertx() {
        return vertx;
    }

    public Database database() {
        return database;
    }

    public Network network() {
        return network;
    }

    @Override
    public Shift work(String kind, Worker worker) {
        var share = new Share(kind, worker, placements, roster);
        shares.put(kind, share);
        share.begin();
        return share;
    }

    @Override
    public long claim(Unit unit) {
        return placements.claim(unit).orElseThrow(() -> Leases.fenced(unit.toString()));
    }

    @Override
    public void confirm(Unit unit) {
        if (placements.term(unit).isEmpty()) {
            throw Leases.fenced(unit.toString());
        }
    }

    @Override
    public <T> T holding(String lock, Supplier<T> work) {
        return locks.holding(lock, work);
    }

    @Override
    public void greet() {
        network.exchange().greet(LONGEST_GREETING);
    }

    @Override
    public void leave() {
        network.exchange().drain(LONGEST_DRAIN);
        roster.close();
    }
}
