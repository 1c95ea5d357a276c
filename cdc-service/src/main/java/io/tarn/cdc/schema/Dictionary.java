package io.tarn.cdc.schema;

import io.tarn.cdc.type.Queries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What information_schema says of some tables of one database. */
record Dictionary(Queries queries, List<SourceName> tables) {
    /**
     * The rows of a view, by table. They are matched to the names here, since information_schema may ignore case and
     * accents where the server does not.
     */
    Map<SourceName, List<Row>> select(String columns, String view, String condition) {
        var schema = view.equals("referential_constraints") ? "constraint_schema" : "table_schema";
        var sql = "SELECT %s, %s, table_name FROM information_schema.%s WHERE %s = ? AND table_name IN (%s) AND %s"
                .formatted(columns, schema, view, schema, marks(), condition);
        var parameters = Stream.concat(
                Stream.of(tables.getFirst().database()), tables.stream().map(SourceName::table));
        var asked = tables.stream().collect(Collectors.groupingBy(name -> folded(name.database(), name.table())));
        var rows = new HashMap<SourceName, List<Row>>();
        for (var row : Row.all(queries.rows(sql, parameters.toArray()))) {
            int last = row.values().size() - 1;
            for (var name : asked.getOrDefault(folded(row.text(last - 1), row.text(last)), List.of())) {
                rows.computeIfAbsent(name, _ -> new ArrayList<>()).add(row);
            }
        }
        return rows;
    }

    /** MariaDB looks up just one table if all the names compare as equal, so a list gets one more that differs. */
    private String marks() {
        return tables.size() == 1 ? "?" : "?, ".repeat(tables.size()) + "''";
    }

    /** The name as its table spells it. */
    static String spelled(String column, List<Column> columns) {
        return columns.stream()
                .filter(candidate -> candidate.isNamed(column))
                .map(Column::name)
                .findFirst()
                .orElse(column);
    }

    boolean mariadb() {
        return queries.dialect().mariadb();
    }

    SourceName folded(String database, String table) {
        return SourceName.folded(database, table, queries.dialect());
    }
}
