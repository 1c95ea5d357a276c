package io.tarn.cdc.binlog;

import io.tarn.cdc.type.ByteCursor;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Row changes of one table, not yet decoded.
 *
 * @param before the columns in each image of an old row
 * @param after the columns in each image of a new row
 * @param cascadesUnlogged whether these changes set off foreign key actions that have no events of their own
 */
public record RowsEvent(
        TableMap table,
        Kind kind,
        BitSet before,
        BitSet after,
        boolean hasJsonDiffs,
        boolean cascadesUnlogged,
        long seconds,
        ByteCursor rows) {
    private static final int FOREIGN_KEY_CHECKS_OFF = 1 << 1;
    private static final int CASCADES_LOGGED = 1 << 4;
    private static final BitSet NO_COLUMNS = new BitSet(0);

    public enum Kind {
        INSERT,
        UPDATE,
        DELETE
    }

    static @Nullable Kind kindOf(int eventType) {
        return switch (eventType) {
            case EventType.WRITE_ROWS, EventType.WRITE_ROWS_V1, EventType.COMPRESSED_WRITE_ROWS -> Kind.INSERT;
            case EventType.UPDATE_ROWS,
                    EventType.UPDATE_ROWS_V1,
                    EventType.COMPRESSED_UPDATE_ROWS,
                    EventType.PARTIAL_UPDATE_ROWS -> Kind.UPDATE;
            case EventType.DELETE_ROWS, EventType.DELETE_ROWS_V1, EventType.COMPRESSED_DELETE_ROWS -> Kind.DELETE;
            default -> null;
        };
    }

    /** @param in stands after the table's id */
    static RowsEvent parse(Event event, Kind kind, TableMap table, ByteCursor in) {
        int flags = in.u16();
        boolean compressed = event.type() >= EventType.COMPRESSED_WRITE_ROWS;
        if (event.type() >= EventType.WRITE_ROWS && !compressed) {
            in.skip(in.u16() - Short.BYTES);
        }
        int columns = (int) in.lengthEncoded();
        var before = kind == Kind.INSERT ? NO_COLUMNS : columns(in, columns);
        var after = kind == Kind.DELETE ? NO_COLUMNS : columns(in, columns);
        boolean cascades = kind != Kind.INSERT && (flags & (FOREIGN_KEY_CHECKS_OFF | CASCADES_LOGGED)) == 0;
        return new RowsEvent(
                table,
                kind,
                before,
                after,
                event.type() == EventType.PARTIAL_UPDATE_ROWS,
                cascades,
                event.seconds(),
                compressed ? Event.inflate(in) : in);
    }

    public int byteSize() {
        return rows.remaining();
    }

    /** A copy that outlasts the next read. */
    public RowsEvent detached() {
        var bytes = Arrays.copyOfRange(rows.bytes(), rows.position(), rows.limit());
        return new RowsEvent(
                table,
                kind,
                before,
                after,
                hasJsonDiffs,
                cascadesUnlogged,
                seconds,
                new ByteCursor(bytes, 0, bytes.length));
    }

    private static BitSet columns(ByteCursor in, int count) {
        var bits = BitSet.valueOf(in.copy(Math.ceilDiv(count, Byte.SIZE)));
        bits.clear(count, count + Byte.SIZE);
        return bits;
    }
}
