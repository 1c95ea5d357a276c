package io.tarn.query.refresh;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.cluster.Worker;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.LayerEndpoints.Question;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Layer;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Runs this instance's share of the layers, and answers for them. */
public final class Layers implements Worker {
    private static final int REFRESHES_AT_ONCE = 4;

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
        workshop.dropStagedLoads(name);
        return workshop.services().bus().call(CatalogEndpoints.PURGE_STREAM, Layer.stream(name));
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
        for (Layer layer : graph.refreshOrder(wanted.layer())) {
            if (layer.name().equals(request.layer())) {
                wanted.refresh(request.full());
            } else {
                bus.call(CATCH_UP, layer.name());
            }
        }
        return status(request.layer(), graph, new HashMap<>());
    }

    public Question rollup(LayerEndpoints.Rollup rollup) {
        var graph = blueprints.graph();
        var layer = named(rollup.layer(), graph);
        var cube = cube(layer);
        if (workshop.goldTables()
                .mark(layer.table())
                .filter(mark -> !mark.definition().equals(layer.fingerprint()))
                .isPresent()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "layer '%s' still holds the states of its earlier definition. Refresh it first."
                            .formatted(layer.name()));
        }
        var by = rollup.by();
        var gold = cube.rollup(by);
        var afresh = Statement.parse(cube.afresh(by));
        var silvers = new HashMap<Reference, String>();
        for (Reference table : afresh.references()) {
            graph.writerOf(table.name())
                    .filter(source -> source.spec().kind() == LayerSpec.Kind.SILVER)
                    .ifPresent(silver -> silvers.put(table, silver.query().render(Map.of())));
        }
        return silvers.isEmpty()
                ? new Question(by, cube.afresh(by), null, gold)
                : new Question(by, afresh.render(silvers), cube.afresh(by), gold);
    }

    public List<Question> questions(String name) {
        return Stream.concat(
                        Stream.of(List.<String>of()),
                        cube(named(name, blueprints.graph())).dimensionNames().stream()
                                .map(List::of))
                .map(by -> rollup(new LayerEndpoints.Rollup(name, by)))
                .toList();
    }

    private LayerStatus status(String name, Graph graph, Map<String, LayerStatus> known) {
        var status = known.get(name);
        if (status == null) {
            var layer = get(name);
            double upstreamLag = graph.upstreamOf(layer.layer()).stream()
                    .mapToDouble(upstream -> requireNonNullElse(
                            statusAnywhere(upstream.name(), graph, known).lagSeconds(), 0.0))
                    .max()
                    .orElse(0);
            status = layer.status(upstreamLag);
            known.put(name, status);
        }
        return status;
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

    private static Cube cube(Layer layer) {
        var cube = layer.cube();
        if (cube == null) {
            throw TarnException.invalid(
                    "layer '%s' keeps no states to roll up, since %s. Define a gold layer by dimensions and measures."
                            .formatted(layer.name(), layer.whyNoCube()));
        }
        return cube;
    }
}
