package io.tarn.catalog.outside;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tarn.catalog.stream.Streams;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.StreamTable;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.outside.Committer;
import io.tarn.common.outside.OutsideCatalog;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.outside.OutsideEndpoints.In;
import io.tarn.common.outside.OutsideTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Sql;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits streams to outside catalogs. A commit is made in PostgreSQL, under the stream's lease as any other, together
 * with its {@link Delivery}. Whoever next needs the stream carries that out first, if it was cut short.
 */
final class OutsideStreams {
    private static final Logger LOG = LoggerFactory.getLogger(OutsideStreams.class);
    private static final int DELIVERY_ATTEMPTS = 3;

    private final ServiceContext services;
    private final OutsideCatalogs catalogs;
    private final Ledger ledger;
    private final Streams streams;
    private final Map<String, Object> turns = new ConcurrentHashMap<>();

    OutsideStreams(ServiceContext services, OutsideCatalogs catalogs, Ledger ledger, Streams streams) {
        this.services = services;
        this.catalogs = catalogs;
        this.ledger = ledger;
        this.streams = streams;
    }

    Nothing check(In<OutsideEndpoints.Wanted> wanted) {
        var catalog = catalogs.get(wanted.connection());
        var stream = wanted.request().stream();
        ledger.noteMultiTableCommits(stream, catalog.write(Committer::hasMultiTableCommits));
        var own = ledger.tables(stream, catalog.name());
        Lookups.sideBySide(
                wanted.request().tables(),
                name -> catalog.load(name)
                        .map(found -> own.stream()
                                .filter(table -> table.is(found))
                                .findFirst()
                                .orElseThrow(() -> Planner.nameTaken(name.in(catalog.name())))));
        wanted.request().tables().stream().findFirst().ifPresent(catalog::checkWritable);
        return Nothing.NOTHING;
    }

    OutsideEndpoints.Holdings holdings(String stream) {
        return new OutsideEndpoints.Holdings(
                ledger.tables(stream).stream().map(OwnTable::name).toList(), ledger.hasMultiTableCommits(stream));
    }

    StreamRecord load(In<String> request) {
        var stream = request.request();
        var catalog = catalogs.get(request.connection());
        synchronized (turn(stream)) {
            finishLastCommit(stream);
            var head = streams.load(stream);
            var tables = new ConcurrentHashMap<Integer, StreamTable>();
            Lookups.sideBySide(
                    ledger.tables(stream, catalog.name()),
                    table -> catalog.load(table.name())
                            .filter(table::isIntact)
                            .map(found -> tables.put(
                                    table.number(),
                                    new StreamTable(table.name().in(null), found.metadata(), table.behindSince()))));
            return new StreamRecord(head.number(), head.checkpoint(), head.state(), Map.copyOf(tables));
        }
    }

    Committed commit(In<StreamCommit> request) {
        var commit = request.request();
        var stream = commit.stream();
        var catalog = catalogs.get(request.connection());
        synchronized (turn(stream)) {
            finishLastCommit(stream);
            if (commit.changed().isEmpty() && commit.removed().isEmpty()) {
                record(commit, sql -> Ledger.markBehind(sql, stream, commit.number(), commit.behind()));
                return new Committed(Map.of());
            }
            var planner =
                    new Planner(catalog, commit, ledger.tables(stream, catalog.name()), table -> giveUp(commit, table));
            var delivery = planner.plan();
            record(commit, sql -> Ledger.enter(sql, stream, delivery));
            deliver(stream, delivery, planner.loaded());
            services.bus()
                    .publish(
                            CatalogEndpoints.CHANGED,
                            delivery.steps().stream()
                                    .map(step -> step.table().name())
                                    .collect(toSet()));
            return new Committed(
                    Lookups.sideBySide(commit.changed(), change -> Map.entry(change.table(), outcome(catalog, change)))
                            .stream()
                            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
        }
    }

    TableMetadata maintain(In<TableCommit> request) {
        var catalog = catalogs.get(request.connection());
        var change = request.request();
        var name = change.name().in(catalog.name());
        var base = Planner.baseOf(change, catalog, name);
        var changes = Difference.between(base.metadata(), change.metadata()).orElseThrow(() -> Planner.conflict(name));
        catalog.change(committer -> committer.update(List.of(new Committer.Update(base, changes))));
        return outcome(catalog, change);
    }

    Nothing purge(String stream) {
        synchronized (turn(stream)) {
            if (ledger.tables(stream).isEmpty() && ledger.undelivered(stream).isEmpty()) {
                return Nothing.NOTHING;
            }
            services.leases().claim(stream);
            try {
                finishLastCommit(stream);
            } catch (TarnException failure) {
                LOG.warn("The last commit of {} is given up. {}", stream, failure.getMessage());
            }
            for (OwnTable table : ledger.tables(stream)) {
                catalogs.find(requireNonNull(table.name().connection()))
                        .ifPresent(catalog -> Delivery.drop(catalog, table));
            }
            ledger.forget(stream);
            return Nothing.NOTHING;
        }
    }

    /** Only spares the catalog racing deliveries. Those of other instances are harmless. */
    private Object turn(String stream) {
        return turns.computeIfAbsent(stream, _ -> new Object());
    }

    private void record(StreamCommit commit, Consumer<Sql> more) {
        services.database().transaction(sql -> {
            streams.record(sql, commit);
            more.accept(sql);
            return Nothing.NOTHING;
        });
    }

    private void giveUp(StreamCommit commit, OwnTable table) {
        services.database().transaction(sql -> {
            services.leases().check(sql, commit.stream(), commit.fence());
            Ledger.giveUp(sql, commit.stream(), table);
            return Nothing.NOTHING;
        });
    }

    private void finishLastCommit(String stream) {
        ledger.undelivered(stream).ifPresent(delivery -> deliver(stream, delivery, Map.of()));
    }

    /** A part may lose a race with another engine, and then needs another look. */
    private void deliver(String stream, Delivery delivery, Map<String, OutsideTable> known) {
        var catalog = catalogs.get(delivery.connection());
        for (int attempt = 1; ; attempt++) {
            try {
                delivery.carryOut(catalog, attempt == 1 ? known : Map.of());
                break;
            } catch (TarnException failure) {
                if (attempt == DELIVERY_ATTEMPTS) {
                    throw failure;
                }
            }
        }
        ledger.delivered(stream, delivery);
    }

    /** The writer must not take another engine's commit, made a moment later, for its own. */
    private static TableMetadata outcome(OutsideCatalog catalog, TableCommit change) {
        return catalog.load(change.name())
                .map(OutsideTable::metadata)
                .filter(now -> Difference.hasSameRows(now, change.metadata()))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.STREAM_BROKEN,
                        "another engine has changed %s during a commit. The job starts again from the catalog."
                                .formatted(change.name().in(catalog.name()))));
    }
}
