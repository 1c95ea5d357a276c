package io.tarn.cdc.rows;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.Moment;
import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.type.UndecodableException;
import io.tarn.common.batch.Batch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies the row events of one binlog reader to the lake tables that are at its position. A job has a main lane for
 * its current tables, and a short-lived one to bring each finished load up to the main one.
 */
public final class Lane {
    /** What a lane needs of its job. */
    public interface Job {
        Source source();

        Tables tables();

        Outbox outbox();

        Collations collations();

        /** Whether the lake has all rows, and not just those that changed since the job began. */
        boolean hasWholeTables();

        void countChanges(Target target, int rows);

        /** The table is not as its definition says. */
        void redescribe(SourceName table, String reason);

        /** A change to the table cannot be replayed, and would spoil a load in ranges too. */
        void reloadExactly(SourceName table, String reason);
    }

    public interface Standings {
        /** @param mark the end of the event */
        Standing of(Target target, long mark);
    }

    record Logged(RowsEvent event, Moment moment) {}

    private final Job job;
    private final Tables tables;
    private final Standings standings;
    private final Map<Integer, RowChanges> changes = new HashMap<>();
    private final Map<SourceName, String> doubts = new LinkedHashMap<>();
    private Decoders decoders;
    private Cascades cascades;
    private Moment now = Moment.NONE;
    private long version;

    Lane(Job job, Standings standings) {
        this.job = job;
        this.standings = standings;
        tables = job.tables();
        decoders = new Decoders(job.source(), tables);
        cascades = new Cascades(this, job);
    }

    void apply(Logged logged) {
        now = logged.moment();
        var event = logged.event();
        var table = event.table().name();
        var definition = definitionOf(event);
        try {
            if (definition != null && definition.storesRows()) {
                applyToOwnTables(event, definition);
            }
            if (!decoders.readParents(event, rows -> cascades.follow(table, rows))) {
                cascades.giveUp(table);
            }
        } catch (UndecodableException e) {
            cascades.giveUp(table);
            job.redescribe(table, requireNonNull(e.getMessage()));
        }
        // Only now, so that no table changes its phase in the middle of an event.
        if (!doubts.isEmpty()) {
            doubts.forEach(job::reloadExactly);
            doubts.clear();
        }
    }

    /** Whether applying the event may need rows of the lake. */
    boolean looksUp(RowsEvent event) {
        if (event.kind() == RowsEvent.Kind.INSERT) {
            return false;
        }
        var definition = definitionOf(event);
        var parents = new ArrayList<ParentRows>(0);
        tentatively(() -> decoders.readParents(event, parents::add));
        return !parents.isEmpty()
                || (event.kind() == RowsEvent.Kind.UPDATE
                        && definition != null
                        && event.before().cardinality() < definition.columns().size());
    }

    Foresight foresee(List<Logged> run) {
        now = run.getLast().moment();
        refresh();
        var events = run.stream().map(Logged::event).toList();
        var foresight = new Foresight(job.outbox().lookups(), cascades, table -> decoders.written(table, events));
        events.forEach(event -> tentatively(() -> foresee(event, foresight)));
        return foresight;
    }

    void forgetForeseen() {
        job.outbox().lookups().forgetAll();
    }

    Standing standing(Target target) {
        return doubts.containsKey(target.source()) ? Standing.ELSEWHERE : standings.of(target, now.mark());
    }

    /** The source table's lake tables that this lane changes. */
    List<Target> targetsOf(SourceName table) {
        var targets = new ArrayList<>(tables.allOf(table));
        targets.removeIf(target -> standing(target) == Standing.ELSEWHERE);
        return targets;
    }

    void doubt(SourceName table, String reason) {
        doubts.putIfAbsent(table, reason);
    }

    /** Sends changes that were worked out from a table's state, to that state and to the table's history. */
    void send(Target state, Batch rows, Op op) {
        var ops = Collections.nCopies(rows.size(), op);
        for (var target : targetsOf(state.source())) {
            if (target.role() == Role.HISTORY) {
                job.outbox().sendHistory(target, rows, ops, now);
            } else {
                job.outbox().send(target, tables.projection(target), rows, ops);
            }
            job.countChanges(target, rows.size());
        }
    }

    private void applyToOwnTables(RowsEvent event, TableDefinition definition) {
        for (var target : tables.allOf(definition.name())) {
            var standing = standings.of(target, now.mark());
            if (standing != Standing.ELSEWHERE) {
                try {
                    job.countChanges(
                            target, changesTo(target).apply(event, decoders.of(event, definition), standing, now));
                } catch (NotReplayable e) {
                    doubt(definition.name(), requireNonNull(e.getMessage()));
                }
            }
        }
    }

    private void foresee(RowsEvent event, Foresight foresight) {
        var table = event.table().name();
        var definition = definitionOf(event);
        if (definition != null && event.kind() == RowsEvent.Kind.UPDATE) {
            targetsOf(table)
                    .forEach(target -> changesTo(target).foresee(event, decoders.of(event, definition), foresight));
        }
        decoders.readParents(event, rows -> foresight.expect(table, rows));
    }

    /** An event that cannot be decoded is dealt with when it is applied. */
    private static void tentatively(Runnable reading) {
        try {
            reading.run();
        } catch (UndecodableException _) {
            // Nothing can be foreseen of it.
        }
    }

    private @Nullable TableDefinition definitionOf(RowsEvent event) {
        refresh();
        return tables.definition(event.table().name());
    }

    private void refresh() {
        if (version != tables.version()) {
            version = tables.version();
            decoders = new Decoders(job.source(), tables);
            changes.clear();
            cascades = new Cascades(this, job);
        }
    }

    private RowChanges changesTo(Target target) {
        return changes.computeIfAbsent(
                target.id(), _ -> new RowChanges(job.outbox(), target, tables.projection(target)));
    }
}
