package io.tarn.query.refresh;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.cluster.Worker;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.LayerEndpoints.Question;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.service.Blocking;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.layer.Layer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** Runs this instance's share of the layers, and answers for them. */
public final class Layers implements Worker {
    private static final int REFRESHES_AT_ONCE = 4;

    /** The answer to a quick refresh has the lag as it was found at its start. */
    private static final Duration LAG_STAYS_FRESH = Duration.ofMillis(100);

    /** Refreshes one layer without those above it, unless it is paused. */
    private static final Endpoint<String, Nothing> CATCH_UP =
            Endpoint.slow("query.catch-up-layer", LayerEndpoints::unit);

    private static final Endpoint<TableName, Nothing> REFRESHED = Endpoint.at("query.layer-refreshed");

    private final Workshop workshop;
    private final Semaphore capacity = new Semaphore(REFRESHES_AT_ONCE, true);
    private final Map<String, RunningLayer> running = new ConcurrentHashMap<>();
    private final Bus bus;
    private final Blueprints blueprints;

    public Layers(Workshop workshop) {
        this.workshop = workshop;
        bus = workshop.services().bus();
        blueprints = new Blueprints(workshop);
    }

    /** Takes what layers tell each other, which may come from other instances. */
    public void listen() {
        bus.subscribe(REFRESHED, table -> noteChanged(Set.of(table)));
        bus.serveBlocking(CATCH_UP, name -> {
            var layer = get(name);
            if (!layer.isPaused()) {
                layer.refresh(false);
            }
            return Nothing.NOTHING;
        });
    }

    @Override
    public Collection<String> names() {
        return workshop.services().definitions().list(Definitions.LAYERS).stream()
                .map(Definitions.Stored::name)
                .toList();
    }

    @Override
    public void start(String name) {
        restart(name);
    }

    @Override
    public synchronized void stop(String name) {
        Optional.ofNullable(running.remove(name)).ifPresent(RunningLayer::stop);
    }

    public void noteChanged(Set<TableName> tables) {
        running.values().stream()
                .filter(layer -> !Collections.disjoint(layer.layer().inputs(), tables))
                .forEach(RunningLayer::noteCommit);
    }

    public Nothing check(LayerEndpoints.Check check) {
        var layer = workshop.parse(check.layer(), check.spec());
        var checks = new LayerCheck(workshop, blueprints.graph());
        checks.checkPlace(layer);
        if (check.readsInputs()) {
            checks.checkQuery(layer);
        }
        return Nothing.NOTHING;
    }

    public List<String> readers(String name) {
        var graph = blueprints.graph();
        return graph.readersOf(named(name, graph).table()).stream()
                .map(Layer::name)
                .sorted()
                .toList();
    }

    public Nothing reconcile(String name) {
        restart(name);
        return Nothing.NOTHING;
    }

    public List<TableName> goldTables(String name) {
        return workshop.goldTables().allOf(name);
    }

    public Nothing dropTable(String name) {
        workshop.goldTables().dropWithCopies(name);
        workshop.dropSilverTable(name);
        return Nothing.NOTHING;
    }

    public LayerStatus status(String name) {
        return status(name, blueprints.graph(), new HashMap<>());
    }

    public List<LayerStatus.Refresh> history(String name) {
        return get(name).history();
    }

    public LayerStatus refresh(LayerEndpoints.Refresh request) {
        var wanted = get(request.layer());
        var graph = blueprints.graph();
        graph.toRefreshBefore(wanted.layer()).forEach(layer -> bus.call(CATCH_UP, layer.name()));
        var freshUntil = Instant.now().plus(LAG_STAYS_FRESH);
        var lagBefore = Blocking.supply(() -> upstreamLag(wanted, graph, new HashMap<>()));
        wanted.refresh(request.full());
        return Instant.now().isBefore(freshUntil)
                ? wanted.statusAsRefreshed(lagBefore.await())
                : wanted.status(upstreamLag(wanted, graph, new HashMap<>()));
    }

    public Question rollup(LayerEndpoints.Rollup rollup) {
        return questionsOf(rollup.layer()).by(rollup.by());
    }

    public List<Question> questions(String name) {
        return questionsOf(name).all();
    }

    private Questions questionsOf(String name) {
        var graph = blueprints.graph();
        return Questions.of(named(name, graph), graph, workshop.goldTables());
    }

    private LayerStatus status(String name, Graph graph, Map<String, LayerStatus> known) {
        var status = known.get(name);
        if (status == null) {
            var layer = get(name);
            status = layer.status(upstreamLag(layer, graph, known));
            known.put(name, status);
        }
        return status;
    }

    private double upstreamLag(RunningLayer layer, Graph graph, Map<String, LayerStatus> known) {
        return graph.upstreamOf(layer.layer()).stream()
                .mapToDouble(upstream -> requireNonNullElse(
                        statusAnywhere(upstream.name(), graph, known).lagSeconds(), 0.0))
                .max()
                .orElse(0);
    }

    private LayerStatus statusAnywhere(String name, Graph graph, Map<String, LayerStatus> known) {
        return running.containsKey(name)
                ? status(name, graph, known)
                : known.computeIfAbsent(name, _ -> bus.call(LayerEndpoints.STATUS, name));
    }

    private synchronized void restart(String name) {
        var stored =
                workshop.services().definitions().find(Definitions.LAYERS, name).orElse(null);
        var old = running.get(name);
        if (stored == null) {
            stop(name);
            workshop.holds(name).keepOnly(List.of());
            workshop.dropStagedLoads(name);
            return;
        }
        boolean paused = stored.pausedByHand() || stored.spec().paused();
        if (old != null
                && old.isPaused() == paused
                && Json.write(old.layer().spec()).equals(Json.write(stored.spec()))) {
            return;
        }
        var fresh = new RunningLayer(
                workshop,
                workshop.parse(name, stored.spec()),
                paused,
                capacity,
                table -> bus.publish(REFRESHED, table));
        running.put(name, fresh);
        if (old != null) {
            old.stop();
        }
        fresh.start();
    }

    /** A request can come before the service has got to starting the layer. */
    private RunningLayer get(String name) {
        if (!running.containsKey(name) && names().contains(name)) {
            restart(name);
        }
        return Optional.ofNullable(running.get(name)).orElseThrow(() -> missing(name));
    }

    private static Layer named(String name, Graph graph) {
        return graph.named(name).orElseThrow(() -> missing(name));
    }

    private static TarnException missing(String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND, "there is no layer '%s'. GET /api/v1/layers lists them.".formatted(name));
    }
}
