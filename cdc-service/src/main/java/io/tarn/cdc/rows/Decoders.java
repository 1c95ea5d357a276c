package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.type.UndecodableException;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Decodes row events by one version of the job's tables. */
final class Decoders {
    private final Source source;
    private final Tables tables;
    private final Map<SourceName, LoggedRows> rows = new HashMap<>();
    private final Map<SourceName, ParentEvents> parents = new HashMap<>();

    Decoders(Source source, Tables tables) {
        this.source = source;
        this.tables = tables;
    }

    LoggedRows of(RowsEvent event, TableDefinition definition) {
        var decoder = rows.get(definition.name());
        if (decoder == null || !decoder.isFor(event.table())) {
            decoder = new LoggedRows(event.table(), definition, source.characterSets());
            rows.put(definition.name(), decoder);
        }
        return decoder;
    }

    /** Gives the rows whose children the event may have changed unlogged. False if there may be some that it does not tell. */
    boolean readParents(RowsEvent event, Consumer<ParentRows> taker) {
        var table = event.table().name();
        if (!event.cascadesUnlogged() || tables.foreignKeys().toChildren(table).isEmpty()) {
            return true;
        }
        var definition = tables.definition(table);
        if (definition == null) {
            return false;
        }
        var reader = parents.computeIfAbsent(
                table, _ -> new ParentEvents(definition, tables.foreignKeys().referencedColumns(table)));
        if (!reader.areReadable()) {
            return event.kind() != RowsEvent.Kind.DELETE;
        }
        reader.read(event, of(event, definition), taker);
        return true;
    }

    /** The rows that the events insert or update in one table, as far as they can be read and fit in memory. */
    Batch written(Projection projection, List<RowsEvent> events) {
        var definition = projection.definition();
        var out = new BatchBuilder(definition.fields(), 0);
        try {
            for (var event : events) {
                if (event.kind() != RowsEvent.Kind.DELETE
                        && event.table().name().equals(definition.name())
                        && out.byteSize() <= Foresight.MOST_BYTES) {
                    of(event, definition).appendAllAfter(event, out);
                }
            }
        } catch (UndecodableException _) {
            return new BatchBuilder(projection.fields(), 0).build();
        }
        return projection.apply(out.build());
    }
}
