package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * Pins tables so that a silver layer agrees with those it is made from. While a layer that follows commits has yet to
 * take one up, the tables of that job or layer, and the other silver tables made from them, are read as they were
 * just before it.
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
        if (versions.size() > 1) {
            new Search().align(versions);
        }
        return versions;
    }

    /** @param mark has the latest inputs that this version is known to agree with */
    private record Silver(Version version, Mark mark) {
        Mark stamped() {
            return Mark.of(requireNonNull(version.snapshot())).orElseThrow();
        }

        /** Empty if that snapshot has expired, or is of another definition. */
        Optional<Silver> previous() {
            var parent = parent(version, requireNonNull(version.snapshot()));
            return parent.flatMap(Mark::of)
                    .filter(earlier -> earlier.definition().equals(mark.definition()))
                    .map(earlier -> earlier.content().equals(mark.content())
                            ? mark
                            : earlier.movedTo(requireNonNullElse(mark.before(), earlier.inputs())))
                    .map(earlier -> new Silver(version.at(parent.orElseThrow()), earlier));
        }
    }

    /** Remembers what the catalog has said. */
    private final class Search {
        private final Map<Set<String>, Map<TableName, Version>> inputsByNames = new HashMap<>();
        private final Map<String, List<ListedTable>> tablesByNamespace = new HashMap<>();

        void align(Map<TableName, Version> versions) {
            var latest = versions.values().stream()
                    .flatMap(version -> following(version).stream())
                    .toList();
            var lastCommits = lastCommits(latest);
            if (latest.size() > 1 && !lastCommits.isEmpty()) {
                alignSideBySide(latest, lastCommits, versions);
            }
            // Any table of a job, also one that the layer does not read, must show the same commit.
            lastCommits.forEach((stream, last) -> rewind(
                    versions,
                    versions.keySet().stream()
                            .filter(table ->
                                    stream(table).filter(stream::equals).isPresent())
                            .toList(),
                    last));
        }

        /** None goes further back than the slowest, so there is no agreement if another has skipped its commit. */
        private void alignSideBySide(
                List<Silver> latest, Map<String, Long> lastCommits, Map<TableName, Version> versions) {
            var earlier = latest.stream()
                    .flatMap(silver -> Stream.iterate(
                            Optional.of(silver), Optional::isPresent, last -> last.flatMap(Silver::previous))
                            .map(Optional::orElseThrow)
                            .filter(candidate -> !isAhead(candidate.stamped(), lastCommits, Set.of()))
                            .findFirst()
                            .stream())
                    .toList();
            if (earlier.size() == latest.size() && !earlier.equals(latest)) {
                var agreed = lastCommits(earlier);
                if (earlier.stream().noneMatch(silver -> isAhead(silver.stamped(), agreed, Set.of()))) {
                    earlier.forEach(silver -> versions.put(silver.version().name(), silver.version()));
                    agreed.forEach((stream, last) -> lastCommits.merge(stream, last, Math::min));
                }
            }
        }

        /** For each stream above these tables, the last commit that they all agree with, if there is a later one. */
        private Map<String, Long> lastCommits(List<Silver> silvers) {
            var lastCommits = new HashMap<String, Long>();
            silvers.forEach(silver -> noteLacking(silver.mark(), lastCommits, new HashSet<>()));
            return lastCommits;
        }

        private void noteLacking(Mark mark, Map<String, Long> lastCommits, Set<TableName> seen) {
            if (!seen.add(mark.table())) {
                return;
            }
            inputs(mark).forEach((name, now) -> {
                var reflected = requireNonNull(mark.inputs().get(name.toString()));
                var history = new History(now, reflected);
                history.firstChangedCommit()
                        .flatMap(Stamps::commit)
                        .ifPresent(lacking ->
                                stream(name).ifPresent(stream -> lastCommits.merge(stream, lacking - 1, Math::min)));
                var then = history.hasSameRows() || reflected.snapshot() == null
                        ? now.snapshot()
                        : now.metadata().snapshot(reflected.snapshot());
                if (then != null) {
                    following(now.at(then)).ifPresent(above -> noteLacking(above.mark(), lastCommits, seen));
                }
            });
        }

        /** Whether it reflects a change that came after one of these commits. */
        private boolean isAhead(Mark mark, Map<String, Long> lastCommits, Set<TableName> below) {
            var path = new HashSet<>(below);
            return path.add(mark.table())
                    && inputs(mark).values().stream().anyMatch(now -> {
                        var change = new History(
                                        now,
                                        requireNonNull(
                                                mark.inputs().get(now.name().toString())))
                                .lastReflectedChange();
                        long last = stream(now.name()).map(lastCommits::get).orElse(Long.MAX_VALUE);
                        return change.flatMap(Stamps::commit)
                                        .filter(commit -> commit > last)
                                        .isPresent()
                                || change.flatMap(Mark::of)
                                        .filter(above -> isAhead(above, lastCommits, path))
                                        .isPresent();
                    });
        }

        private Map<TableName, Version> inputs(Mark mark) {
            return inputsByNames.computeIfAbsent(
                    mark.inputs().keySet(),
                    names -> lake.pin(names.stream()
                            .filter(name -> name.contains("."))
                            .map(name -> new TableName(
                                    name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1)))
                            .toList()));
        }

        private Optional<String> stream(TableName name) {
            return tablesByNamespace
                    .computeIfAbsent(name.namespace(), namespace -> bus.call(CatalogEndpoints.LIST_TABLES, namespace))
                    .stream()
                    .filter(table -> name.connection() == null && table.name().equals(name.table()))
                    .findFirst()
                    .map(ListedTable::stream);
        }
    }

    /** A refresh that changes no row makes no snapshot, so the newest snapshot's mark is the stream's. */
    private Optional<Silver> following(Version version) {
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
                .or(() -> Optional.of(stamped))
                .map(mark -> new Silver(version, mark));
    }

    private static Optional<Snapshot> parent(Version version, Snapshot snapshot) {
        return Optional.ofNullable(snapshot.parentId()).map(version.metadata()::snapshot);
    }

    /** All of them or none, since they must agree with each other first. */
    private static void rewind(Map<TableName, Version> versions, List<TableName> tables, long lastCommit) {
        var earlier = new HashMap<TableName, Version>();
        for (TableName table : tables) {
            var version = requireNonNull(versions.get(table));
            Snapshot snapshot = version.snapshot();
            while (snapshot != null && Stamps.commit(snapshot).orElse(Long.MAX_VALUE) > lastCommit) {
                snapshot = parent(version, snapshot).orElse(null);
            }
            if (snapshot == null && version.snapshot() != null) {
                return;
            }
            earlier.put(table, snapshot == null ? version : version.at(snapshot));
        }
        versions.putAll(earlier);
    }
}
