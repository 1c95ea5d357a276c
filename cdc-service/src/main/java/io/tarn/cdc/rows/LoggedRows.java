package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.binlog.TableMap;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.BinlogReader;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.cdc.type.CharacterSets;
import io.tarn.cdc.type.JsonDiffs;
import io.tarn.cdc.type.LoggedType;
import io.tarn.cdc.type.UndecodableException;
import io.tarn.common.batch.BatchBuilder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Steps through the rows of one table's events, and decodes the values that are asked for. */
final class LoggedRows {
    private static final int HAS_DIFFS = 1;

    private final TableMap map;
    private final TableDefinition definition;
    private final List<LoggedType> types;
    private final RowImage before;
    private final RowImage after;
    private final ByteCursor in = new ByteCursor(new byte[0], 0, 0);
    private final BitSet diffs = new BitSet();

    LoggedRows(TableMap map, TableDefinition definition, CharacterSets characterSets) {
        this.map = map;
        this.definition = definition;
        types = map.columns();
        var columns = definition.columns();
        if (types.size() != columns.size() + definition.hashColumns()) {
            throw new UndecodableException(
                    "the binlog has %d columns for it instead of %d".formatted(types.size(), columns.size()));
        }
        var readers = new BinlogReader[types.size()];
        Arrays.setAll(
                readers,
                column -> column < columns.size()
                        ? columns.get(column).type().binlogReader(types.get(column), characterSets)
                        : BinlogReader.ofHiddenHash());
        before = new RowImage(readers);
        after = new RowImage(readers);
    }

    boolean isFor(TableMap other) {
        return map.equals(other);
    }

    void start(RowsEvent event) {
        in.reset(event.rows().bytes(), event.rows().position(), event.rows().limit());
    }

    boolean next(RowsEvent event) {
        if (in.remaining() == 0) {
            return false;
        }
        if (event.kind() != RowsEvent.Kind.INSERT) {
            before.locate(in, event.before());
        }
        diffs.clear();
        if (event.hasJsonDiffs() && (in.lengthEncoded() & HAS_DIFFS) != 0) {
            readWhichAreDiffs();
        }
        if (event.kind() != RowsEvent.Kind.DELETE) {
            after.locate(in, event.after());
        }
        return true;
    }

    /** Whether an update may have changed the column. */
    boolean changes(int column) {
        return after.has(column) && !after.isSame(column, before);
    }

    /** Whether the event says what an updated column now holds. */
    boolean knowsAfter(int column) {
        return before.has(column) || (after.has(column) && !isDiff(column));
    }

    boolean isDiff(int column) {
        return diffs.get(column) && after.hasValue(column);
    }

    void appendBefore(int column, BatchBuilder out, int outColumn) {
        before.append(column, out, outColumn);
    }

    void appendInserted(int column, BatchBuilder out) {
        if (after.has(column)) {
            after.append(column, out, column);
        } else if (!definition.columns().get(column).appendDefault(out, column)) {
            throw new NotReplayable("an insert was logged without column '%s', under a binlog_row_image other than FULL"
                    .formatted(definition.columns().get(column).name()));
        }
    }

    /** Appends null for a column that is not {@link #knowsAfter}. */
    void appendUpdated(int column, BatchBuilder out, int outColumn) {
        if (after.has(column) && !isDiff(column)) {
            after.append(column, out, outColumn);
        } else if (isDiff(column) && before.hasValue(column)) {
            JsonDiffs.apply(before.value(column), after.value(column), types.get(column), out, outColumn);
        } else {
            before.append(column, out, outColumn);
        }
    }

    /** The rows that an insert or update leaves, with null for what the event does not say. */
    void appendAllAfter(RowsEvent event, BatchBuilder out) {
        for (start(event); next(event); out.endRow()) {
            for (int column = 0; column < definition.columns().size(); column++) {
                if (event.kind() == RowsEvent.Kind.INSERT) {
                    after.append(column, out, column);
                } else {
                    appendUpdated(column, out, column);
                }
            }
        }
    }

    void appendPatched(int column, String oldJson, BatchBuilder out, int outColumn) {
        JsonDiffs.applyToText(oldJson, after.value(column), types.get(column), out, outColumn);
    }

    /** There is a bit for each JSON column of the table, logged or not. */
    private void readWhichAreDiffs() {
        var json = IntStream.range(0, types.size())
                .filter(column -> types.get(column).code() == LoggedType.JSON)
                .toArray();
        BitSet.valueOf(in.copy(Math.ceilDiv(json.length, Byte.SIZE))).stream()
                .filter(bit -> bit < json.length)
                .forEach(bit -> diffs.set(json[bit]));
    }
}
