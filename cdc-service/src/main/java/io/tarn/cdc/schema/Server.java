package io.tarn.cdc.schema;

import io.tarn.cdc.type.Queries;
import java.util.Locale;

/** What differs between servers in how they describe tables. */
record Server(boolean mariadb, boolean lowerCaseNames) {
    static Server of(Queries queries) {
        var row = new Row(
                queries.rows("SELECT VERSION(), @@lower_case_table_names").getFirst());
        return new Server(row.text(0).contains("MariaDB"), row.number(1) != 0);
    }

    String fold(String name) {
        return lowerCaseNames ? name.toLowerCase(Locale.ROOT) : name;
    }

    SourceName name(String database, String table) {
        return new SourceName(fold(database), fold(table));
    }
}
