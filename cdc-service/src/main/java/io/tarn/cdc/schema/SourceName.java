package io.tarn.cdc.schema;

import io.tarn.cdc.type.Dialect;

/** A table's name in MySQL. */
public record SourceName(String database, String table) {
    /** As the server tells tables apart. */
    public static SourceName folded(String database, String table, Dialect dialect) {
        return new SourceName(dialect.fold(database), dialect.fold(table));
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public String quoted() {
        return quote(database) + "." + quote(table);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
