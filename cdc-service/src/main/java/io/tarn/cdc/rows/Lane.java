package io.tarn.cdc.rows;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.Moment;
import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.type.UndecodableException;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
    private final Map<SourceName, LoggedRows> decoders = new HashMap<>();
    private final Map<SourceName, ParentEvents> parents = new HashMap<>();
    private final Map<Integer, RowChanges> changes = new HashMap<>();
    private final Map<SourceName, String> doubts = new LinkedHashMap<>();
    private Cascades cascades;
    private Moment now = Moment.NONE;
    private long version;

    Lane(Job job, Standings standings) {
        this.job = job;
        this.standings = standings;
        tables = job.tables();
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
            if (hasChildren(event) && !readParents(event, rows -> cascades.follow(table, rows))) {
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
        var actions = new ArrayList<ParentRows>(0);
        if (hasChildren(event)) {
            tentatively(() -> readParents(event, actions::add));
        }
        var definition = event.kind() == RowsEvent.Kind.UPDATE ? definitionOf(event) : null;
        return !actions.isEmpty()
                || (definition != null
                        && event.before().cardinality() < definition.columns().size());
    }

    Foresight foresee(List<Logged> events) {
        now = events.getLast().moment();
        refresh();
        var foresight = new Foresight(job.outbox().lookups(), cascades, projection -> written(projection, events));
        events.forEach(logged -> tentatively(() -> foresee(logged.event(), foresight)));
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
                    job.countChanges(target, changesTo(target).apply(event, decoder(event, definition), standing, now));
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
            targetsOf(table).forEach(target -> changesTo(target).foresee(event, decoder(event, definition), foresight));
        }
        if (hasChildren(event)) {
            readParents(event, rows -> foresight.expect(table, rows));
        }
    }

    private Batch written(Projection projection, List<Logged> events) {
        var definition = projection.definition();
        var out = new BatchBuilder(definition.fields(), 0);
        for (var logged : events) {
            var event = logged.event();
            if (event.kind() != RowsEvent.Kind.DELETE && event.table().name().equals(definition.name())) {
                try {
                    decoder(event, definition).appendAllAfter(event, out);
                } catch (UndecodableException _) {
                    return new BatchBuilder(projection.fields(), 0).build();
                }
            }
        }
        return projection.apply(out.build());
    }

    /** An event that cannot be decoded is dealt with when it is applied. */
    private static void tentatively(Runnable reading) {
        try {
            reading.run();
        } catch (UndecodableException _) {
            // Nothing can be foreseen of it.
        }
    }

    private boolean hasChildren(RowsEvent event) {
        return event.cascadesUnlogged()
                && !tables.foreignKeys().toChildren(event.table().name()).isEmpty();
    }

    /** False if the event does not tell which children it affects. */
    private boolean readParents(RowsEvent event, Consumer<ParentRows> taker) {
        var definition = definitionOf(event);
        if (definition == null) {
            return false;
        }
        var reader = parents.computeIfAbsent(
                definition.name(),
                table -> new ParentEvents(definition, tables.foreignKeys().referencedColumns(table)));
        if (!reader.areReadable()) {
            return event.kind() != RowsEvent.Kind.DELETE;
        }
        reader.read(event, decoder(event, definition), taker);
        return true;
    }

    private @Nullable TableDefinition definitionOf(RowsEvent event) {
        refresh();
        return tables.definition(event.table().name());
    }

    private void refresh() {
        if (version != tables.version()) {
            version = tables.version();
            decoders.clear();
            parents.clear();
            changes.clear();
            cascades = new Cascades(this, job);
        }
    }

    private RowChanges changesTo(Target target) {
        return changes.computeIfAbsent(
                target.id(), _ -> new RowChanges(job.outbox(), target, tables.projection(target)));
    }

    private LoggedRows decoder(RowsEvent event, TableDefinition definition) {
        var decoder = decoders.get(definition.name());
        if (decoder == null || !decoder.isFor(event.table())) {
            decoder = new LoggedRows(event.table(), definition, job.source().characterSets());
            decoders.put(definition.name(), decoder);
        }
        return decoder;
    }
}
