package io.tarn.catalog.store;

import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.vertx.pgclient.PgException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Finds, renames and drops tables and views by name. */
public final class Entries {
    private final Database database;
    private final Lookups lookups;

    public Entries(Database database) {
        this.database = database;
        lookups = new Lookups(database);
    }

    public List<ListedTable> list(Kind kind, Namespace namespace, Page page) {
        return database
                .query(
                        "SELECT name, stream FROM tables WHERE namespace = $1 AND kind = $2 AND name > $3 ORDER BY name LIMIT $4",
                        Names.key(namespace),
                        kind.name(),
                        page.after(),
                        page.size())
                .stream()
                .map(row -> new ListedTable(row.getString(0), row.getString(1)))
                .toList();
    }

    public List<TableName> allTables() {
        return database
                .query("SELECT namespace, name FROM tables WHERE kind = 'TABLE' ORDER BY namespace, name")
                .stream()
                .map(row -> new TableName(Names.namespace(row.getString(0)).toString(), row.getString(1)))
                .toList();
    }

    public Optional<Entry> find(TableIdentifier name) {
        return lookups.find(name);
    }

    public Entry get(Kind kind, TableIdentifier name) {
        return ofKind(find(name), kind, name);
    }

    public void requireFree(TableIdentifier name, Kind wanted) {
        find(name).ifPresent(other -> {
            throw other.kind().has(name, wanted);
        });
    }

    public static void rename(Sql transaction, Kind kind, TableIdentifier from, TableIdentifier to) {
        ofKind(find(transaction, from), kind, from);
        find(transaction, to).ifPresent(other -> {
            throw other.kind().blocksRename(from, to);
        });
        takeFromStream(transaction, from);
        try {
            int renamed = transaction.update(
                    """
                    UPDATE tables SET namespace = $4, name = $5, stream = NULL, stream_table = NULL, behind_since = NULL
                    WHERE namespace = $1 AND name = $2 AND kind = $3""",
                    Names.key(from.namespace()),
                    Names.table(from),
                    kind.name(),
                    Names.key(to.namespace()),
                    Names.table(to));
            if (renamed == 0) {
                throw kind.missing(from);
            }
        } catch (PgException e) {
            if (Refusal.BROKEN_REFERENCE.is(e)) {
                throw Namespaces.missing(to.namespace());
            }
            throw Refusal.DUPLICATE.is(e) ? kind.blocksRename(from, to) : e;
        }
    }

    public static Entry drop(Sql transaction, Kind kind, TableIdentifier name) {
        takeFromStream(transaction, name);
        return transaction
                .first(
                        "DELETE FROM tables WHERE namespace = $1 AND name = $2 AND kind = $3 RETURNING "
                                + Entry.COLUMNS,
                        Names.key(name.namespace()),
                        Names.table(name),
                        kind.name())
                .map(Entry::of)
                .orElseThrow(() -> kind.missing(name));
    }

    private static Entry ofKind(Optional<Entry> found, Kind kind, TableIdentifier name) {
        return found.filter(entry -> entry.kind() == kind).orElseThrow(() -> kind.missing(name));
    }

    private static Optional<Entry> find(Sql sql, TableIdentifier name) {
        return sql.first(
                        "SELECT " + Entry.COLUMNS + " FROM tables WHERE namespace = $1 AND name = $2",
                        Names.key(name.namespace()),
                        Names.table(name))
                .map(Entry::of);
    }

    /**
     * Losing a table uses up one of its stream's commit numbers. So the stream's next commit conflicts, even one that
     * would not have touched the table, and its writer looks again.
     */
    private static void takeFromStream(Sql transaction, TableIdentifier table) {
        transaction.update(
                "UPDATE streams SET number = number + 1 WHERE name = (SELECT stream FROM tables WHERE namespace = $1 AND name = $2)",
                Names.key(table.namespace()),
                Names.table(table));
    }
}
