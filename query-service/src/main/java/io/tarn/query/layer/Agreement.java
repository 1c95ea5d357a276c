package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.json.Json;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Stamps;
import io.tarn.query.lake.Version;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;

/**
 * Pins tables so that a silver layer agrees with those it is made from. While a layer that follows commits has yet to
 * take one up, the tables of that job or layer are read as they were just before it.
 */
public final class Agreement {
    private final Lake lake;
    private final Bus bus;
    private final Definitions definitions;

    public Agreement(Lake lake, ServiceContext services) {
        this.lake = lake;
        bus = services.bus();
        definitions = services.definitions();
    }

    /** As {@link Lake#pin}. */
    public Map<TableName, Version> pin(Collection<TableName> tables) {
        var versions = new HashMap<>(lake.pin(tables));
        if (versions.size() < 2) {
            return versions;
        }
        var lastCommits = new HashMap<String, Long>();
        versions.values().forEach(version -> noteLacking(version, lastCommits, new HashSet<>()));
        if (!lastCommits.isEmpty()) {
            // Any table of a job, also one that the layer does not read, must show the same commit.
            var streams = streams(versions.keySet());
            lastCommits.forEach((stream, last) -> rewind(
                    versions,
                    versions.keySet().stream()
                            .filter(table -> stream.equals(streams.get(table)))
                            .toList(),
                    last));
        }
        return versions;
    }

    /** Notes, for each stream above a layer's table, the last commit that this version of the table agrees with. */
    private void noteLacking(Version version, Map<String, Long> lastCommits, Set<TableName> seen) {
        var mark = followingMark(version).orElse(null);
        if (mark == null || !seen.add(version.name())) {
            return;
        }
        var inputs = lake.pin(mark.inputs().keySet().stream()
                .filter(name -> name.contains("."))
                .map(name -> new TableName(name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1)))
                .toList());
        inputs.forEach((name, now) -> {
            var reflected = requireNonNull(mark.inputs().get(name.toString()));
            var history = new History(now, reflected);
            var lacking = history.firstChangedCommit().flatMap(Stamps::commit);
            var stream = lacking.isEmpty() ? null : streams(Set.of(name)).get(name);
            if (stream != null) {
                lastCommits.merge(stream, lacking.orElseThrow() - 1, Math::min);
            }
            var then = history.hasSameRows() || reflected.snapshot() == null
                    ? now.snapshot()
                    : now.metadata().snapshot(reflected.snapshot());
            if (then != null) {
                noteLacking(now.at(then), lastCommits, seen);
            }
        });
    }

    /** A refresh that changes no row makes no snapshot, so the newest snapshot's mark is the stream's. */
    private Optional<Mark> followingMark(Version version) {
        var stamped = Optional.ofNullable(version.snapshot()).flatMap(Mark::of).orElse(null);
        if (stamped == null
                || definitions
                        .find(Definitions.LAYERS, stamped.layer())
                        .filter(layer -> layer.spec().refresh().equals(LayerSpec.ON_COMMIT)
                                && !layer.spec().paused()
                                && !layer.pausedByHand())
                        .isEmpty()) {
            return Optional.empty();
        }
        var stored = bus.call(CatalogEndpoints.LOAD_STREAM, Layer.stream(stamped.layer()))
                .checkpoint();
        return Optional.ofNullable(stored)
                .map(checkpoint -> Json.read(checkpoint, Mark.class))
                .filter(latest -> latest.content().equals(stamped.content()))
                .or(() -> Optional.of(stamped));
    }

    private Map<TableName, String> streams(Set<TableName> tables) {
        var streams = new HashMap<TableName, String>();
        for (String namespace : tables.stream().map(TableName::namespace).collect(toSet())) {
            for (ListedTable table : bus.call(CatalogEndpoints.LIST_TABLES, namespace)) {
                Optional.ofNullable(table.stream())
                        .ifPresent(stream -> streams.put(new TableName(namespace, table.name()), stream));
            }
        }
        return streams;
    }

    /** All of them or none, since they must agree with each other first. */
    private static void rewind(Map<TableName, Version> versions, List<TableName> tables, long lastCommit) {
        var earlier = new HashMap<TableName, Version>();
        for (TableName table : tables) {
            var version = requireNonNull(versions.get(table));
            Snapshot snapshot = version.snapshot();
            while (snapshot != null && Stamps.commit(snapshot).orElse(Long.MAX_VALUE) > lastCommit) {
                snapshot =
                        snapshot.parentId() == null ? null : version.metadata().snapshot(snapshot.parentId());
            }
            if (snapshot == null && version.snapshot() != null) {
                return;
            }
            earlier.put(table, snapshot == null ? version : version.at(snapshot));
        }
        versions.putAll(earlier);
    }
}
