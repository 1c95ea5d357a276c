package io.tarn.cdc.schema;

import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.Queries;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads definitions from the source as they are now. It needs no privilege but SELECT. */
public final class SchemaReader {
    private static final String STORED_TABLES = "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";
    private static final int TABLES_PER_QUERY = 500;

    private final Queries queries;

    public SchemaReader(Queries queries) {
        this.queries = queries;
    }

    public List<SourceName> tables(String database) {
        return List.copyOf(listed(database, "0, 0").keySet());
    }

    public Map<SourceName, TableSize> sizes(String database) {
        return listed(database, "COALESCE(table_rows, 0), COALESCE(data_length, 0)");
    }

    /** The default of a database, unless it does not exist. */
    public Optional<Collation> collation(String database) {
        return Row.all(queries.rows(
                        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?",
                        database))
                .stream()
                .findFirst()
                .map(row -> Collation.named(row.text(0)));
    }

    private Map<SourceName, TableSize> listed(String database, String rowsAndBytes) {
        var dialect = queries.dialect();
        var sizes = new TreeMap<SourceName, TableSize>(Comparator.comparing(SourceName::table));
        var sql = "SELECT table_schema, table_name, " + rowsAndBytes
                + " FROM information_schema.tables WHERE table_schema = ? AND " + STORED_TABLES;
        for (var row : Row.all(queries.rows(sql, database))) {
            if (dialect.fold(row.text(0)).equals(dialect.fold(database))) {
                sizes.put(
                        SourceName.folded(row.text(0), row.text(1), dialect),
                        new TableSize(row.number(2), row.number(3)));
            }
        }
        return new LinkedHashMap<>(sizes);
    }

    /**
     * Tables that do not exist are left out.
     *
     * @throws TarnException if a table has a column that Tarn cannot read
     */
    public Map<SourceName, TableDefinition> describe(Collection<SourceName> names) {
        var definitions = new LinkedHashMap<SourceName, TableDefinition>();

        var byDatabase = names.stream().distinct().collect(Collectors.groupingBy(SourceName::database));
        for (var tables : byDatabase.values()) {
            for (int from = 0; from < tables.size(); from += TABLES_PER_QUERY) {
                var group = tables.subList(from, Math.min(tables.size(), from + TABLES_PER_QUERY));
                describeGroup(new Dictionary(queries, group), definitions);
            }
        }
        return definitions;
    }

    private static void describeGroup(Dictionary dictionary, Map<SourceName, TableDefinition> definitions) {
        var tables = dictionary.select("table_type, engine, table_collation", "tables", STORED_TABLES);
        var columns = new ColumnReader(dictionary);
        var indexes = new IndexReader(dictionary);
        var foreignKeys = new ForeignKeyReader(dictionary);
        for (var name : dictionary.tables()) {
            if (!tables.containsKey(name) || !columns.has(name)) {
                continue;
            }
            var table = tables.get(name).getFirst();
            refuseHistory(name, table.text(0));
            var engine = table.text(1);
            var own = columns.of(name);
            definitions.put(
                    name,
                    new TableDefinition(
                            name,
                            own,
                            indexes.of(name, own, engine, columns.hidesKey(name)),
                            foreignKeys.of(name, own),
                            engine,
                            table.isNull(2) ? null : Collation.named(table.text(2)),
                            indexes.hashColumns(name, engine)));
        }
    }

    private static void refuseHistory(SourceName name, String tableType) {
        if (tableType.equals("SYSTEM VERSIONED")) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "table " + name + " is system-versioned, so its log mixes history with current rows."
                            + " Leave it out with the job's 'exclude'.");
        }
    }
}
