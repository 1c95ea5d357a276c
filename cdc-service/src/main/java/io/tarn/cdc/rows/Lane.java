package io.tarn.cdc.rows;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.BinlogReader;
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
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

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

        boolean hasWholeTables();

        void countChanges(Target target, int rows);

        /** The table is not as its definition says. */
        void redescribe(SourceName table, String reason);

        /** A change to the table cannot be replayed, and would spoil a load in ranges too. */
        void reloadExactly(SourceName table, String reason);
    }

    private final Job job;
    private final Tables tables;
    private final BinlogReader reader;
    private final Function<Target, Standing> standings;
    private final Cascades cascades;
    private final Map<SourceName, LoggedRows> decoders = new HashMap<>();
    private final Map<Integer, RowChanges> changes = new HashMap<>();
    private final Map<SourceName, String> doubts = new LinkedHashMap<>();
    private long version;

    public Lane(Job job, BinlogReader reader, Function<Target, Standing> standings) {
        this.job = job;
        this.reader = reader;
        this.standings = standings;
        tables = job.tables();
        cascades = new Cascades(this, tables, job.outbox(), job.collations(), job.hasWholeTables());
    }

    public void apply(RowsEvent event) {
        if (version != tables.version()) {
            version = tables.version();
            decoders.clear();
            changes.clear();
        }
        var table = event.table().name();
        var definition = tables.definition(table);
        boolean hasChildren = event.cascadesUnlogged()
                && !tables.foreignKeys().toChildren(table).isEmpty();
        try {
            if (definition != null && definition.storesRows()) {
                applyToOwnTables(event, definition);
            }
            if (hasChildren && definition != null) {
                cascades.follow(event, definition, decoder(event, definition));
            } else if (hasChildren) {
                cascades.follow(table, null);
            }
        } catch (UndecodableException e) {
            cascades.follow(table, null);
            job.redescribe(table, requireNonNull(e.getMessage()));
        }
        // Only now, so that no table changes its phase in the middle of an event.
        if (!doubts.isEmpty()) {
            doubts.forEach(job::reloadExactly);
            doubts.clear();
        }
    }

    Standing standing(Target target) {
        return doubts.containsKey(target.source()) ? Standing.ELSEWHERE : standings.apply(target);
    }

    /** The source table's lake tables that this lane changes. */
    List<Target> targetsOf(SourceName table) {
        return tables.allOf(table).stream()
                .filter(target -> standing(target) != Standing.ELSEWHERE)
                .toList();
    }

    void doubt(SourceName table, String reason) {
        doubts.putIfAbsent(table, reason);
    }

    /** Sends changes that were worked out from a table's state, to that state and to the table's history. */
    void send(Target state, Batch rows, List<Op> ops) {
        for (var target : targetsOf(state.source())) {
            if (target.role() == Role.HISTORY) {
                job.outbox().sendHistory(target, rows, ops, reader.time(), reader.place());
            } else {
                job.outbox().send(target, tables.projection(target), rows, ops);
            }
            job.countChanges(target, rows.size());
        }
    }

    private void applyToOwnTables(RowsEvent event, TableDefinition definition) {
        for (var target : tables.allOf(definition.name())) {
            var standing = standings.apply(target);
            if (standing != Standing.ELSEWHERE) {
                var change = changes.computeIfAbsent(
                        target.id(), _ -> new RowChanges(job.outbox(), target, tables.projection(target)));
                try {
                    job.countChanges(target, change.apply(event, decoder(event, definition), standing, reader::place));
                } catch (NotReplayable e) {
                    doubt(definition.name(), requireNonNull(e.getMessage()));
                }
            }
        }
    }

    private LoggedRows decoder(RowsEvent event, TableDefinition definition) {
        var decoder = decoders.get(definition.name());
        if (decoder == null || !decoder.isFor(event.table())) {
            decoder = new LoggedRows(
                    event.table(),
                    definition,
                    job.source().characterSets(),
                    job.source().server().isMariadb());
            decoders.put(definition.name(), decoder);
        }
        return decoder;
    }
}
