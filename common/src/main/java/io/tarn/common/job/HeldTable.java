package io.tarn.common.job;

import io.tarn.common.stream.TableName;
import org.jspecify.annotations.Nullable;

/** A table that a purge of its job, layer or load takes. Its size is left out where only a scan would tell. */
public record HeldTable(
        String connection,
        String table,
        Removal removal,
        @Nullable Long rows,
        @Nullable Long bytes) {
    public enum Removal {
        WHOLE_TABLE,
        /** The table is the user's and stays. All rows go, whoever wrote them. */
        ALL_ROWS,
        OWN_ROWS
    }

    public HeldTable sized(@Nullable Long newRows, @Nullable Long newBytes) {
        return new HeldTable(connection, table, removal, newRows, newBytes);
    }

    public static HeldTable whole(String connection, TableName table) {
        return new HeldTable(connection, table.namespace() + "." + table.table(), Removal.WHOLE_TABLE, null, null);
    }
}
