package io.tarn.catalog.outside;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.outside.OutsideCatalog;
import io.tarn.common.outside.OutsideTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;

/** Checks a commit against an outside catalog as it is now, and works out its delivery. Nothing changes there yet. */
final class Planner {
    private final OutsideCatalog catalog;
    private final StreamCommit commit;
    private final List<OwnTable> own;
    private final Consumer<OwnTable> giveUp;
    private final Map<Integer, OwnTable> byNumber;
    private final Map<String, OutsideTable> loaded = new ConcurrentHashMap<>();
    private final Set<OwnTable> dropped = ConcurrentHashMap.newKeySet();

    /** @param giveUp is told of a table that must be loaded anew */
    Planner(OutsideCatalog catalog, StreamCommit commit, List<OwnTable> own, Consumer<OwnTable> giveUp) {
        this.catalog = catalog;
        this.commit = commit;
        this.own = own;
        this.giveUp = giveUp;
        byNumber = own.stream().collect(toMap(OwnTable::number, table -> table));
    }

    Delivery plan() {
        own.stream().filter(table -> commit.removed().contains(table.number())).forEach(dropped::add);
        var steps = Lookups.sideBySide(commit.changed(), this::step);
        var names = new HashSet<TableIdentifier>();
        for (Step step : steps) {
            if (!names.add(catalog.identifier(step.table().name()))) {
                throw nameTaken(step.table().name());
            }
        }
        return new Delivery(catalog.name(), commit.number(), List.copyOf(dropped), steps, commit.behind());
    }

    /** The tables that the commit builds on, by their UUID. */
    Map<String, OutsideTable> loaded() {
        return loaded;
    }

    /** Fails with {@code COMMIT_CONFLICT} unless the table is as the change expects. */
    static OutsideTable baseOf(TableCommit change, OutsideCatalog catalog, TableName name) {
        return catalog.load(name)
                .filter(found -> Objects.equals(found.metadata().metadataFileLocation(), change.baseLocation()))
                .orElseThrow(() -> conflict(name));
    }

    static TarnException conflict(TableName name) {
        return new TarnException(
                ErrorCode.COMMIT_CONFLICT,
                "another engine has changed %s. The job starts again from the catalog.".formatted(name));
    }

    static TarnException nameTaken(TableName name) {
        return new TarnException(
                ErrorCode.TABLE_NOT_OWNED,
                "the name %s belongs to another table. Drop or rename that one, or give the job another 'namespace'."
                        .formatted(name));
    }

    private Step step(TableCommit change) {
        var next = change.metadata();
        var name = change.name().in(catalog.name());
        var after = new OwnTable(next.uuid(), name, change.table(), next.location(), commit.number(), null);
        var before = byNumber.get(change.table());
        if (change.baseLocation() == null) {
            Optional.ofNullable(before).ifPresent(dropped::add);
            clear(name);
            return Step.of(after, null, Difference.between(null, next).orElseThrow());
        }
        if (before == null) {
            throw conflict(name);
        }
        var base = baseOf(change, catalog, before.name());
        loaded.put(before.uuid(), base);
        if (!catalog.identifier(name).equals(base.name())) {
            clear(name);
        }
        var changes = Difference.between(base.metadata(), next).orElseThrow(() -> {
            giveUp.accept(before);
            return new TarnException(
                    ErrorCode.COMMIT_CONFLICT,
                    "a catalog cannot be told of this change to the partitions of %s, so the table is made again."
                            .formatted(name));
        });
        return Step.of(after, new Step.Base(before.name(), base.metadata()), changes);
    }

    /** A name can be had if it is free, if this commit frees it, or if it is that of a copy which was given up. */
    private void clear(TableName name) {
        var holder = catalog.load(name).orElse(null);
        if (holder == null) {
            own.stream()
                    .filter(table -> table.name().equals(name) && !isMoved(table))
                    .forEach(dropped::add);
            return;
        }
        var table = own.stream()
                .filter(candidate -> candidate.is(holder))
                .findFirst()
                .orElseThrow(() -> nameTaken(name));
        if (!table.isIntact(holder)) {
            dropped.add(table);
        } else if (!dropped.contains(table) && !isMoved(table)) {
            throw nameTaken(name);
        }
    }

    private boolean isMoved(OwnTable table) {
        return commit.changed().stream().anyMatch(change -> change.table() == table.number());
    }
}
