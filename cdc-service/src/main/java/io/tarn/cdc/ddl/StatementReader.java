package io.tarn.cdc.ddl;

import io.tarn.cdc.ddl.SchemaChange.Altered;
import io.tarn.cdc.ddl.SchemaChange.Created;
import io.tarn.cdc.ddl.SchemaChange.DatabaseDropped;
import io.tarn.cdc.ddl.SchemaChange.Dropped;
import io.tarn.cdc.ddl.SchemaChange.Renamed;
import io.tarn.cdc.ddl.SchemaChange.Truncated;
import io.tarn.cdc.ddl.SchemaChange.Unknown;
import io.tarn.cdc.ddl.SchemaChange.Untraceable;
import io.tarn.cdc.ddl.SchemaChange.Written;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.Dialect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells what a logged statement did to tables. Its first words say whether it needs the grammar, which is slow. */
public final class StatementReader {
    private final Dialect dialect;

    public StatementReader(Dialect dialect) {
        this.dialect = dialect;
    }

    /** Loads the grammar, so that the first DDL of a stream does not wait for it. */
    public static void warmUp() {
        var reader = new StatementReader(Dialect.MYSQL);
        var create = "CREATE TABLE t (id INT NOT NULL, PRIMARY KEY (id)) CHARSET utf8mb4";
        var alter = "ALTER TABLE t ADD COLUMN note VARCHAR(10) DEFAULT NULL AFTER id, MODIFY id BIGINT";
        if (reader.read(new LoggedStatement(create, "d", 0), _ -> null).getFirst() instanceof Created created) {
            reader.read(new LoggedStatement(alter, "d", 0), _ -> created.definition());
        }
    }

    /**
     * The changes in their order. It does not throw: a table whose change cannot be followed is {@link Unknown}.
     *
     * @param known a table's definition just before the statement, or null
     */
    public List<SchemaChange> read(LoggedStatement statement, Function<SourceName, @Nullable TableDefinition> known) {
        return read(statement, known, _ -> null);
    }

    /** @param databaseCollation a database's default, which new tables inherit, or null if it is not known */
    public List<SchemaChange> read(
            LoggedStatement statement,
            Function<SourceName, @Nullable TableDefinition> known,
            Function<String, @Nullable Collation> databaseCollation) {
        var changes = read(new Context(statement, dialect, known), databaseCollation);
        return statement.usesTemporaryTables()
                ? changes.stream().flatMap(change -> doubted(change).stream()).toList()
                : changes;
    }

    /** The server logs the dropping of temporary tables apart, but not their other changes. */
    private static List<SchemaChange> doubted(SchemaChange change) {
        var reason = "a statement may have changed either it or a temporary table of its name";
        return switch (change) {
            case Created created -> List.of(new Created(created.name(), null, created.ifNotExists()));
            case Altered altered -> unknown(List.of(altered.name()), reason);
            case Truncated truncated -> unknown(List.of(truncated.name()), reason);
            case Renamed renamed -> unknown(List.of(renamed.from(), renamed.to()), reason);
            default -> List.of(change);
        };
    }

    private static List<SchemaChange> read(Context context, Function<String, @Nullable Collation> databaseCollation) {
        var words = new Words(context.statement());
        int start = words.match(0, "SET", "STATEMENT") ? words.find(0, "FOR") + 1 : 0;
        int object = words.skip(start + 1, "OR", "REPLACE", "ONLINE", "OFFLINE", "IGNORE");
        var tables = new TableStatements(context, words, start, object);
        return switch (words.get(start).text().toUpperCase(Locale.ROOT)) {
            case "CREATE" -> {
                if (words.get(object).is("DATABASE", "SCHEMA")
                        && words.get(start + 1).is("OR")) {
                    yield List.of(new DatabaseDropped(
                            context.dialect().fold(words.get(object + 1).text())));
                }
                yield words.get(object).is("TABLE") ? tables.create(databaseCollation) : tables.createIndex();
            }
            case "ALTER" -> words.get(object).is("TABLE") ? tables.alter() : List.of();
            case "DROP" -> words.get(object).is("INDEX") ? tables.dropIndex() : drop(context, words, object);
            case "RENAME" -> words.get(object).is("TABLE", "TABLES") ? rename(context, words, object) : List.of();
            case "TRUNCATE" -> List.of(new Truncated(context.name(words, words.skip(object, "TABLE"))));
            case "INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH" ->
                new Targets(context, words)
                        .of(start).stream().<SchemaChange>map(Written::new).toList();
            case "SELECT", "DO", "CALL" -> List.of(new Untraceable());
            case "REPAIR" ->
                unknown(
                        new Targets(context, words)
                                .between(start, Integer.MAX_VALUE).stream()
                                        .filter(table -> Optional.ofNullable(
                                                        context.known().apply(table))
                                                .filter(TableDefinition::hasTransactions)
                                                .isEmpty())
                                        .toList(),
                        "REPAIR TABLE may drop rows");
            default -> List.of();
        };
    }

    private static List<SchemaChange> drop(Context context, Words words, int object) {
        int first = words.skip(object + 1, "IF", "EXISTS");
        if (words.get(object).is("DATABASE", "SCHEMA")) {
            return List.of(
                    new DatabaseDropped(context.dialect().fold(words.get(first).text())));
        }
        var changes = new ArrayList<SchemaChange>();
        for (int at = first; words.get(object).is("TABLE", "TABLES") && words.has(at); at = words.find(at, ",") + 1) {
            changes.add(new Dropped(context.name(words, at)));
        }
        return changes;
    }

    private static List<SchemaChange> rename(Context context, Words words, int object) {
        var changes = new ArrayList<SchemaChange>();
        boolean ifExists = words.get(object + 1).is("IF");
        for (int at = words.skip(object + 1, "IF", "EXISTS"); words.has(at); at = words.find(at, ",") + 1) {
            var from = context.name(words, at);
            var to = context.name(words, words.find(at, "TO") + 1);
            if (ifExists) {
                changes.addAll(unknown(List.of(from, to), "RENAME TABLE IF EXISTS does not say what it renamed"));
            } else {
                changes.add(new Renamed(from, to));
            }
        }
        return changes;
    }

    private static List<SchemaChange> unknown(Collection<SourceName> tables, String reason) {
        return tables.stream()
                .<SchemaChange>map(table -> new Unknown(table, reason))
                .toList();
    }
}
