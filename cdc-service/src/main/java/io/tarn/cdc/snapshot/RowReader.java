package io.tarn.cdc.snapshot;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.source.Wire;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.cdc.type.CharacterSets;
import io.tarn.cdc.type.ValueReader;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import java.util.List;
import java.util.function.Consumer;

/** Runs one SELECT, and decodes its rows into batches as they arrive. */
final class RowReader {
    /** The null bitmap of a row in the binary protocol starts with two unused bits. */
    private static final int UNUSED_BITS = 2;

    private final Projection projection;
    private final List<Field> fields;
    private final ValueReader[] readers;
    private final int batchRows;
    private final Consumer<Batch> batches;
    private BatchBuilder builder;
    private long bytes;

    private RowReader(Projection projection, CharacterSets characterSets, int batchRows, Consumer<Batch> batches) {
        this.projection = projection;
        this.batchRows = batchRows;
        this.batches = batches;
        fields = projection.definition().fields();
        readers = projection.definition().columns().stream()
                .map(column -> column.type().resultReader(characterSets))
                .toArray(ValueReader[]::new);
        builder = new BatchBuilder(fields, 0);
    }

    /** Opens a connection whose results are the stored bytes, whatever the server's defaults. */
    static Wire connect(Source source) {
        var wire = source.openWire();
        try {
            wire.execute("""
                    SET character_set_results = binary, time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', autocommit = 1,
                      sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0, %s = 0""".formatted(source.server().isMariadb() ? "max_statement_time" : "max_execution_time"));
            wire.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            return wire;
        } catch (RuntimeException e) {
            wire.close();
            throw e;
        }
    }

    static void read(
            Wire wire,
            Projection projection,
            String condition,
            CharacterSets characterSets,
            int batchRows,
            Runnable begun,
            Consumer<Batch> batches) {
        var table = projection.definition();
        // A column that is left out does not even leave the source.
        var columns = table.columns().stream()
                .map(column -> projection.names().contains(column.name())
                        ? column.type().selectExpression(SourceName.quote(column.name()))
                        : "NULL")
                .collect(joining(", "));
        var reader = new RowReader(projection, characterSets, batchRows, batches);
        wire.select(
                "SELECT %s FROM %s WHERE %s".formatted(columns, table.name().quoted(), condition),
                begun,
                reader::decode);
        reader.flush(0);
    }

    private void decode(ByteCursor row) {
        var packet = row.bytes();
        int nulls = row.position();
        bytes += row.remaining();
        row.skip((readers.length + UNUSED_BITS + 7) >> 3);
        for (int column = 0; column < readers.length; column++) {
            int bit = column + UNUSED_BITS;
            if ((packet[nulls + (bit >> 3)] & (1 << (bit & 7))) == 0) {
                readers[column].read(row, builder, column);
            } else {
                builder.column(column).appendNull();
            }
        }
        builder.endRow();
        if (builder.size() == batchRows || bytes >= Batch.FULL_BYTES) {
            flush(builder.size());
        }
    }

    private void flush(int nextCapacity) {
        if (builder.size() > 0) {
            batches.accept(projection.apply(builder.build()));
            builder = new BatchBuilder(fields, nextCapacity);
            bytes = 0;
        }
    }
}
