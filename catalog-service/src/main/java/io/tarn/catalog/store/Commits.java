package io.tarn.catalog.store;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.vertx.pgclient.PgException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.jspecify.annotations.Nullable;

/** The one way in which tables and views change: write their metadata files, then swap the pointers in one transaction. */
public final class Commits {
    private static final String CHANGES = """
            unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::integer[], $8::text[])
            AS c (namespace, name, location, metadata_location, base_location, stream_table, kind)""";
    private static final String INSERT = """
            INSERT INTO tables (namespace, name, location, metadata_location, stream, stream_table, kind)
            SELECT namespace, name, location, metadata_location, $1, stream_table, kind FROM %s""".formatted(CHANGES);
    private static final String UPDATE = """
            UPDATE tables t SET namespace = c.namespace, name = c.name, location = c.location, metadata_location = c.metadata_location,
              former_locations = array_remove(t.former_locations || t.location, c.location)
            FROM %s WHERE t.metadata_location = c.base_location AND\s""".formatted(CHANGES);
    private static final String BY_NAME = "t.namespace = c.namespace AND t.name = c.name AND $1::text IS NULL";
    private static final String BY_NUMBER = "t.stream = $1 AND t.stream_table = c.stream_table";

    private static final String SWAP_ALONE = """
            WITH swapped AS (
                UPDATE tables SET metadata_location = $4 WHERE namespace = $1 AND name = $2 AND metadata_location = $3 RETURNING 1),
            receipt AS (
                INSERT INTO catalog_receipts (key, caller, request)
                SELECT $5::uuid, $6::text, $7::bigint FROM swapped WHERE $5::uuid IS NOT NULL)
            SELECT 1 FROM swapped""";

    /** What else a commit does in its transaction. Throwing a {@link TarnException} turns the commit down. */
    public record Steps(Consumer<Sql> beforeSwap, Consumer<Sql> afterSwap) {}

    private final Database database;
    private final MetadataFiles files;
    private final Consumer<Set<TableName>> announce;

    /** @param announce is told the tables of each commit */
    public Commits(Database database, MetadataFiles files, Consumer<Set<TableName>> announce) {
        this.announce = announce;
        this.database = database;
        this.files = files;
    }

    /**
     * Fails with {@code COMMIT_CONFLICT} if a table has changed, and with {@code TABLE_NOT_OWNED} if a name is taken.
     *
     * @param stream the one that owns the tables; null for another engine, which finds them by name
     * @return the tables' metadata, in the order of the changes
     */
    public List<TableFile> commit(@Nullable String stream, List<TableChange> changes, Steps steps) {
        return commit(changes, pointers -> point(stream, pointers, steps));
    }

    /** The usual commit of an engine, to one table that stays where it is, takes only one statement. */
    public TableFile commitAlone(TableChange change, @Nullable Receipt receipt) {
        return commit(List.of(change), pointers -> pointAlone(pointers.getFirst(), receipt))
                .getFirst();
    }

    private List<TableFile> commit(List<TableChange> changes, Consumer<List<Pointer>> point) {
        record Written(Pointer pointer, TableFile file) {}
        var written = MetadataFiles.sideBySide(changes, change -> {
            var file = change.keepsItsFile()
                    ? files.table(change.metadata().metadataFileLocation())
                    : files.write(change.metadata(), change.baseLocation());
            return new Written(change.pointerTo(file), file);
        });
        pointOrDiscard(written.stream().map(Written::pointer).toList(), point);
        return MetadataFiles.sideBySide(written, table -> {
            var base = table.pointer().baseLocation();
            if (base != null && table.pointer().hasNewFile()) {
                files.retire(base, table.file().metadata());
            }
            return table.file();
        });
    }

    /** @return the location of the view's new metadata file */
    public String commitView(TableIdentifier name, @Nullable String baseLocation, ViewMetadata view, Steps steps) {
        var file = files.write(view, baseLocation);
        pointOrDiscard(
                List.of(new Pointer(Kind.VIEW, name, baseLocation, view.location(), file, null)),
                pointers -> point(null, pointers, steps));
        return file;
    }

    private void pointOrDiscard(List<Pointer> changes, Consumer<List<Pointer>> point) {
        try {
            point.accept(changes);
        } catch (TarnException e) {
            // If PostgreSQL did not answer, the commit may have landed.
            if (e.code() != ErrorCode.UNAVAILABLE) {
                changes.stream()
                        .filter(Pointer::hasNewFile)
                        .map(Pointer::metadataLocation)
                        .forEach(files::delete);
            }
            throw e;
        }
    }

    /** Points the names at metadata files that exist. */
    public void point(@Nullable String stream, List<Pointer> changes, Steps steps) {
        try {
            database.transaction(sql -> {
                steps.beforeSwap().accept(sql);
                // Renames come first, since they may free the name of a new table.
                swap(
                        sql,
                        UPDATE + (stream == null ? BY_NAME : BY_NUMBER),
                        stream,
                        changes.stream().filter(change -> !change.isNew()).toList());
                swap(
                        sql,
                        INSERT,
                        stream,
                        changes.stream().filter(Pointer::isNew).toList());
                steps.afterSwap().accept(sql);
                return Nothing.NOTHING;
            });
        } catch (PgException e) {
            if (Refusal.DUPLICATE.is(e) && "table_name_taken".equals(e.getConstraint())) {
                throw nameTaken(stream, changes);
            }
            throw Arrays.stream(Refusal.values()).anyMatch(refusal -> refusal.is(e)) ? conflict(changes) : e;
        }
        announce(changes);
    }

    private void pointAlone(Pointer change, @Nullable Receipt receipt) {
        try {
            int swapped = database.update(
                    SWAP_ALONE,
                    Names.key(change.name().namespace()),
                    Names.table(change.name()),
                    change.baseLocation(),
                    change.metadataLocation(),
                    receipt == null ? null : receipt.key(),
                    receipt == null ? null : receipt.caller(),
                    receipt == null ? null : receipt.request());
            if (swapped == 0) {
                throw conflict(List.of(change));
            }
        } catch (PgException e) {
            throw Refusal.DUPLICATE.is(e) ? Receipt.alreadyStored() : e;
        }
        announce(List.of(change));
    }

    private void announce(List<Pointer> changes) {
        announce.accept(changes.stream()
                .map(change -> new TableName(
                        change.name().namespace().toString(), change.name().name()))
                .collect(toSet()));
    }

    private static void swap(Sql sql, String statement, @Nullable String stream, List<Pointer> changes) {
        if (!changes.isEmpty() && sql.update(statement, parameters(stream, changes)) != changes.size()) {
            throw conflict(changes);
        }
    }

    private static @Nullable Object[] parameters(@Nullable String stream, List<Pointer> changes) {
        return new @Nullable Object[] {
            stream,
            changes.stream().map(change -> Names.key(change.name().namespace())).toArray(String[]::new),
            changes.stream().map(change -> Names.table(change.name())).toArray(String[]::new),
            changes.stream().map(Pointer::location).toArray(String[]::new),
            changes.stream().map(Pointer::metadataLocation).toArray(String[]::new),
            changes.stream().map(Pointer::baseLocation).toArray(String[]::new),
            changes.stream().map(Pointer::streamTable).toArray(Integer[]::new),
            changes.stream().map(change -> change.kind().name()).toArray(String[]::new)
        };
    }

    private TarnException nameTaken(@Nullable String stream, List<Pointer> changes) {
        return database.first("""
                        SELECT t.namespace, t.name FROM tables t JOIN %s ON t.namespace = c.namespace AND t.name = c.name
                        WHERE t.metadata_location IS DISTINCT FROM c.base_location
                        ORDER BY t.stream IS NOT DISTINCT FROM $1 LIMIT 1""".formatted(CHANGES), parameters(stream, changes))
                .map(row -> new TarnException(
                        ErrorCode.TABLE_NOT_OWNED,
                        "the name %s.%s belongs to another table. Drop or rename that one, or choose another namespace."
                                .formatted(Names.namespace(row.getString(0)), row.getString(1))))
                .orElseGet(() -> conflict(changes));
    }

    private static TarnException conflict(List<Pointer> changes) {
        var names = changes.stream()
                .limit(5)
                .map(change -> change.name().toString())
                .collect(joining(", "));
        return new TarnException(
                ErrorCode.COMMIT_CONFLICT,
                "another commit changed one of this commit's tables (%s%s) first. Read them again and retry."
                        .formatted(names, changes.size() > 5 ? " and more" : ""));
    }
}
