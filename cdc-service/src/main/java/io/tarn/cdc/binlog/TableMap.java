package io.tarn.cdc.binlog;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.cdc.type.LoggedType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The event that says which table, with which column types, the row events after it belong to. */
public final class TableMap {
    static final int ID_BYTES = 6;
    private static final int SIGNEDNESS_FIELD = 1;

    private final byte[] body;
    private final SourceName name;
    private final int columnsAt;

    TableMap(ByteCursor event) {
        body = event.copy(event.remaining());
        var in = new ByteCursor(body, ID_BYTES + Short.BYTES, body.length);
        name = new SourceName(identifier(in), identifier(in));
        columnsAt = in.position();
    }

    public SourceName name() {
        return name;
    }

    /** Read only for tables that are wanted, so that another's unknown type stops nothing. */
    public List<LoggedType> columns() {
        var in = new ByteCursor(body, columnsAt, body.length);
        var codes = in.copy((int) in.lengthEncoded());
        int metadataEnd = (int) in.lengthEncoded() + in.position();
        var columns = new ArrayList<LoggedType>(codes.length);
        for (byte code : codes) {
            columns.add(LoggedType.read(code & 0xFF, in));
        }
        in.position(metadataEnd + Math.ceilDiv(codes.length, Byte.SIZE));
        while (in.remaining() > 0) {
            int field = in.u8();
            var value = in.copy((int) in.lengthEncoded());
            if (field == SIGNEDNESS_FIELD) {
                addSignedness(columns, value);
            }
        }
        return columns;
    }

    boolean isSameAs(ByteCursor event) {
        return Arrays.equals(body, 0, body.length, event.bytes(), event.position(), event.limit());
    }

    private static void addSignedness(List<LoggedType> columns, byte[] bits) {
        int bit = 0;
        for (int column = 0; column < columns.size(); column++) {
            if (columns.get(column).hasSignedness()) {
                columns.set(
                        column,
                        columns.get(column).withUnsigned((bits[bit / Byte.SIZE] & (0x80 >> (bit % Byte.SIZE))) != 0));
                bit++;
            }
        }
    }

    private static String identifier(ByteCursor in) {
        var text = in.text(in.u8());
        in.skip(1);
        return text;
    }
}
