package io.tarn.catalog.store;

import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.vertx.pgclient.PgException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Finds, renames and drops tables by name. */
public final class Tables {
    private final Database database;
    private final MetadataFiles files;

    public Tables(Database database, MetadataFiles files) {
        this.database = database;
        this.files = files;
    }

    public List<ListedTable> list(Namespace namespace, Page page) {
        return database
                .query(
                        "SELECT name, stream FROM tables WHERE namespace = $1 AND name > $2 ORDER BY name LIMIT $3",
                        Names.key(namespace),
                        page.after(),
                        page.size())
                .stream()
                .map(row -> new ListedTable(row.getString(0), row.getString(1)))
                .toList();
    }

    public List<TableName> all() {
        return database.query("SELECT namespace, name FROM tables ORDER BY namespace, name").stream()
                .map(row -> new TableName(Names.namespace(row.getString(0)).toString(), row.getString(1)))
                .toList();
    }

    public Optional<String> metadataLocation(TableIdentifier table) {
        return text("metadata_location", table);
    }

    /** The stream that writes the table, if any. */
    public Optional<String> stream(TableIdentifier table) {
        return text("stream", table);
    }

    public Optional<TableMetadata> find(TableIdentifier table) {
        return metadataLocation(table).map(files::read);
    }

    public TableMetadata load(TableIdentifier table) {
        return find(table).orElseThrow(() -> missing(table));
    }

    public void rename(TableIdentifier from, TableIdentifier to) {
        if (from.equals(to) && metadataLocation(from).isPresent()) {
            throw taken(to);
        }
        try {
            takeFromStream(
                    from,
                    sql -> sql.first(
                            """
                    UPDATE tables SET namespace = $3, name = $4, stream = NULL, stream_table = NULL, behind_since = NULL
                    WHERE namespace = $1 AND name = $2 RETURNING 1""",
                            Names.key(from.namespace()),
                            Names.table(from),
                            Names.key(to.namespace()),
                            Names.table(to)));
        } catch (PgException e) {
            if (Refusal.BROKEN_REFERENCE.is(e)) {
                throw Namespaces.missing(to.namespace());
            }
            throw Refusal.DUPLICATE.is(e) ? taken(to) : e;
        }
    }

    /** @return the location of its last metadata file */
    public String drop(TableIdentifier table) {
        return takeFromStream(
                        table,
                        sql -> sql.first(
                                "DELETE FROM tables WHERE namespace = $1 AND name = $2 RETURNING metadata_location",
                                Names.key(table.namespace()),
                                Names.table(table)))
                .getString(0);
    }

    /** Drops the table and deletes its folder, but not data files that it says others use. */
    public void purge(TableIdentifier table) {
        var metadata = files.read(drop(table));
        boolean ownsData = metadata.propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
        files.deleteFolder(metadata.location() + (ownsData ? "" : "/metadata"));
    }

    public static NoSuchTableException missing(TableIdentifier table) {
        return new NoSuchTableException("Table does not exist: %s", table);
    }

    public static AlreadyExistsException taken(TableIdentifier table) {
        return new AlreadyExistsException("Table already exists: %s", table);
    }

    private Optional<String> text(String column, TableIdentifier table) {
        return database.first(
                        "SELECT %s FROM tables WHERE namespace = $1 AND name = $2".formatted(column),
                        Names.key(table.namespace()),
                        Names.table(table))
                .map(row -> row.getString(0));
    }

    /**
     * Losing a table uses up one of its stream's commit numbers. So the stream's next commit conflicts, even one that
     * would not have touched the table, and its writer looks again.
     */
    private <T> T takeFromStream(TableIdentifier table, Function<Sql, Optional<T>> change) {
        return database.transaction(sql -> {
            sql.update(
                    "UPDATE streams SET number = number + 1 WHERE name = (SELECT stream FROM tables WHERE namespace = $1 AND name = $2)",
                    Names.key(table.namespace()),
                    Names.table(table));
            return change.apply(sql).orElseThrow(() -> missing(table));
        });
    }
}
