package io.tarn.query.refresh;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Runs the layers that are defined, and answers for them. */
public final class Layers {
    private static final int REFRESHES_AT_ONCE = 4;

    private final Workshop workshop;
    private final Semaphore capacity = new Semaphore(REFRESHES_AT_ONCE, true);
    private final Map<String, RunningLayer> running = new ConcurrentHashMap<>();
    private volatile boolean started;

    public Layers(Workshop workshop) {
        this.workshop = workshop;
    }

    /** Parsing needs ClickHouse, so until it answers, every call tries this again. */
    public void start() {
        if (!started) {
            synchronized (this) {
                if (!started) {
                    workshop.services()
                            .definitions()
                            .list(Definitions.LAYERS)
                            .forEach(stored -> restart(stored.name()));
                    started = true;
                }
            }
        }
    }

    public synchronized void stop() {
        started = true;
        running.values().forEach(RunningLayer::stop);
    }

    public void noteChanged(Set<TableName> tables) {
        running.values().stream()
                .filter(layer -> !Collections.disjoint(layer.layer().inputs(), tables))
                .forEach(RunningLayer::noteCommit);
    }

    public Nothing check(LayerEndpoints.Check check) {
        var layer = workshop.parse(check.layer(), check.spec());
        var checks = new LayerCheck(workshop, graph());
        checks.checkPlace(layer);
        if (check.readsInputs()) {
            checks.checkQuery(layer);
        }
        return Nothing.NOTHING;
    }

    public List<String> readers(String name) {
        return graph().readersOf(get(name).layer().table()).stream()
                .map(Layer::name)
                .sorted()
                .toList();
    }

    public Nothing reconcile(String name) {
        start();
        restart(name);
        return Nothing.NOTHING;
    }

    public Nothing dropTable(String name) {
        workshop.goldTables().dropAllOf(name, _ -> true);
        workshop.dropStagedLoads(name);
        return workshop.services().bus().call(CatalogEndpoints.PURGE_STREAM, Layer.stream(name));
    }

    public LayerStatus status(String name) {
        return status(name, new HashMap<>());
    }

    public LayerStatus refresh(LayerEndpoints.Refresh request) {
        var wanted = get(request.layer());
        for (Layer layer : graph().refreshOrder(wanted.layer())) {
            if (layer.name().equals(request.layer())) {
                wanted.refresh(request.full());
            } else if (!get(layer.name()).isPaused()) {
                get(layer.name()).refresh(false);
            }
        }
        return status(request.layer());
    }

    public Question rollup(LayerEndpoints.Rollup rollup) {
        var layer = get(rollup.layer()).layer();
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
            graph().writerOf(table.name())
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
                        cube(get(name).layer()).dimensionNames().stream().map(List::of))
                .map(by -> rollup(new LayerEndpoints.Rollup(name, by)))
                .toList();
    }

    private LayerStatus status(String name, Map<String, LayerStatus> known) {
        var status = known.get(name);
        if (status == null) {
            var layer = get(name);
            double upstreamLag = graph().upstreamOf(layer.layer()).stream()
                    .mapToDouble(upstream ->
                            requireNonNullElse(status(upstream.name(), known).lagSeconds(), 0.0))
                    .max()
                    .orElse(0);
            status = layer.status(upstreamLag);
            known.put(name, status);
        }
        return status;
    }

    private synchronized void restart(String name) {
        var stored =
                workshop.services().definitions().find(Definitions.LAYERS, name).orElse(null);
        var old = running.get(name);
        if (stored == null) {
            Optional.ofNullable(running.remove(name)).ifPresent(RunningLayer::stop);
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
                workshop, workshop.parse(name, stored.spec()), paused, capacity, table -> noteChanged(Set.of(table)));
        running.put(name, fresh);
        if (old != null) {
            old.stop();
        }
        fresh.start();
    }

    private Graph graph() {
        start();
        return new Graph(running.values().stream().map(RunningLayer::layer).toList());
    }

    private RunningLayer get(String name) {
        start();
        var layer = running.get(name);
        if (layer == null) {
            throw new TarnException(
                    ErrorCode.NOT_FOUND, "there is no layer '%s'. GET /api/v1/layers lists them.".formatted(name));
        }
        return layer;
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
