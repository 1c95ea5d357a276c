package io.tarn.cdc.schema;

/** A table's name in MySQL. */
public record SourceName(String database, String table) {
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
