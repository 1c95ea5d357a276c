package io.tarn.catalog.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tarn.catalog.store.Commits;
import io.tarn.catalog.store.MetadataFiles;
import io.tarn.catalog.store.Namespaces;
import io.tarn.catalog.store.Store;
import io.tarn.catalog.store.TableChange;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.StreamTable;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Leases;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.Checkpoint;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** What each job or layer has committed: its checkpoint, its state and the tables that it owns. */
public final class Streams {
    private final Database database;
    private final Leases leases;
    private final MetadataFiles files;
    private final Commits commits;
    private final Namespaces namespaces;

    public Streams(Database database, Leases leases, Store store) {
        this.database = database;
        this.leases = leases;
        files = store.files();
        commits = store.commits();
        namespaces = store.namespaces();
    }

    public StreamRecord load(String stream) {
        record Rows(Optional<Row> head, List<Row> state, List<Row> tables) {}
        var rows = database.consistentRead(sql -> new Rows(
                sql.first("SELECT number, checkpoint FROM streams WHERE name = $1", stream),
                sql.query("SELECT key, value FROM stream_state WHERE stream = $1", stream),
                sql.query(
                        "SELECT stream_table, namespace, name, location, metadata_location, behind_since FROM tables WHERE stream = $1",
                        stream)));
        var tables = MetadataFiles.sideBySide(
                rows.tables(),
                row -> Map.entry(
                        row.getInteger("stream_table"),
                        new StreamTable(Pins.name(row), Pins.metadata(files, row), row.getLong("behind_since"))));
        return new StreamRecord(
                rows.head().map(row -> row.getLong("number")).orElse(0L),
                rows.head().map(row -> row.getString("checkpoint")).orElse(null),
                rows.state().stream().collect(toMap(row -> row.getString("key"), row -> row.getString("value"))),
                tables.stream().collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public Committed commit(StreamCommit commit) {
        var changes = commit.changed().stream()
                .map(table -> new TableChange(
                        table.name().identifier(), table.baseLocation(), table.metadata(), table.table()))
                .toList();
        var removedFolders = new ArrayList<String>();
        var written = commits.commit(
                commit.stream(),
                changes,
                new Commits.Steps(
                        sql -> {
                            leases.check(sql, commit.stream(), commit.fence());
                            advance(sql, commit);
                            removedFolders.addAll(removeTables(sql, commit));
                            createNamespaces(sql, commit);
                        },
                        sql -> {
                            storeState(sql, commit.stream(), commit.checkpoint());
                            markBehind(sql, commit);
                            CommitLog.append(sql, commit);
                        }));
        removedFolders.forEach(files::deleteFolder);
        return new Committed(IntStream.range(0, written.size())
                .boxed()
                .collect(toMap(
                        index -> commit.changed().get(index).table(),
                        index -> written.get(index).metadata())));
    }

    public TableMetadata maintain(TableCommit table) {
        var base = requireNonNull(table.baseLocation());
        var before = SnapshotFacts.currentId(files.table(base).metadata());
        var name = TableIdentifier.of(
                namespaces.named(table.name().namespace()), table.name().table());
        var change = new TableChange(name, base, table.metadata(), null);
        var steps = new Commits.Steps(_ -> {}, sql -> CommitLog.substitute(sql, table, before));
        return commits.commit(null, List.of(change), steps).getFirst().metadata();
    }

    /** Makes a commit whose tables are in another catalog. */
    public void record(Sql transaction, StreamCommit commit) {
        leases.check(transaction, commit.stream(), commit.fence());
        advance(transaction, commit);
        storeState(transaction, commit.stream(), commit.checkpoint());
    }

    public Nothing purge(String stream) {
        long fence = leases.claim(stream);
        var dropped = database.transaction(sql -> {
            leases.check(sql, stream, fence);
            var tables = sql.query("DELETE FROM tables WHERE stream = $1 RETURNING location", stream);
            sql.update("DELETE FROM streams WHERE name = $1", stream);
            CommitLog.forget(sql, stream);
            return tables;
        });
        dropped.forEach(row -> files.deleteFolder(row.getString(0)));
        return Nothing.NOTHING;
    }

    private static void advance(Sql sql, StreamCommit commit) {
        var statement = commit.number() == 1
                ? "INSERT INTO streams (name, number, checkpoint) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
                : "UPDATE streams SET number = $2, checkpoint = $3 WHERE name = $1 AND number = $2::bigint - 1";
        if (sql.update(
                        statement,
                        commit.stream(),
                        commit.number(),
                        commit.checkpoint().position())
                == 0) {
            throw new TarnException(
                    ErrorCode.COMMIT_CONFLICT,
                    "commit %d of '%s' does not follow the last one, or another engine has dropped or renamed one of its tables. It starts again from the catalog."
                            .formatted(commit.number(), commit.stream()));
        }
    }

    /** @return their folders */
    private static List<String> removeTables(Sql sql, StreamCommit commit) {
        if (commit.removed().isEmpty()) {
            return List.of();
        }
        return sql
                .query(
                        "DELETE FROM tables WHERE stream = $1 AND stream_table = ANY ($2) RETURNING location",
                        commit.stream(),
                        commit.removed().toArray(Integer[]::new))
                .stream()
                .map(row -> row.getString(0))
                .toList();
    }

    private static void createNamespaces(Sql sql, StreamCommit commit) {
        if (!commit.changed().isEmpty()) {
            Namespaces.createIfMissing(
                    sql,
                    commit.changed().stream()
                            .map(table -> table.name().namespace())
                            .collect(toSet()));
        }
    }

    private static void storeState(Sql sql, String stream, Checkpoint checkpoint) {
        if (!checkpoint.removedState().isEmpty()) {
            sql.update(
                    "DELETE FROM stream_state WHERE stream = $1 AND key = ANY ($2)",
                    stream,
                    checkpoint.removedState().toArray(String[]::new));
        }
        if (!checkpoint.changedState().isEmpty()) {
            sql.update(
                    """
                    INSERT INTO stream_state (stream, key, value) SELECT $1, * FROM unnest($2::text[], $3::text[])
                    ON CONFLICT (stream, key) DO UPDATE SET value = excluded.value""",
                    stream,
                    checkpoint.changedState().keySet().toArray(String[]::new),
                    checkpoint.changedState().values().toArray(String[]::new));
        }
    }

    /** Touches only the tables that fall behind or catch up with this commit. */
    private static void markBehind(Sql sql, StreamCommit commit) {
        sql.update("""
                UPDATE tables t SET behind_since = CASE WHEN behind_since IS NULL THEN $2::bigint END,
                  gap_to = CASE WHEN behind_since IS NULL THEN gap_to ELSE $2::bigint + 1 END,
                  gap_from = CASE WHEN behind_since IS NULL OR EXISTS (
                    SELECT FROM tables other WHERE other.stream = $1 AND other.behind_since > t.gap_from AND other.behind_since < t.gap_to)
                    THEN gap_from ELSE behind_since END
                WHERE stream = $1 AND (behind_since IS NULL) = (stream_table = ANY ($3))""", commit.stream(), commit.number() - 1, commit.behind().toArray(Integer[]::new));
    }
}
