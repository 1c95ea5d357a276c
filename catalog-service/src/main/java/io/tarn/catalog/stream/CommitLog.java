package io.tarn.catalog.stream;

import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.state.Sql;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each stream's recent commits, with the snapshots that they made. */
final class CommitLog {
    private static final int KEPT_COMMITS = 500;
    private static final int TRIM_EVERY = 100;

    private CommitLog() {}

    static void append(Sql sql, StreamCommit commit) {
        forgetEarlierTables(sql, commit);
        sql.update(
                """
                WITH entry AS (INSERT INTO commit_log (stream, number, checkpoint) VALUES ($1, $2, $3))
                INSERT INTO commit_log_snapshots (stream, number, stream_table, snapshot_id)
                SELECT $1, $2, * FROM unnest($4::integer[], $5::bigint[])""",
                commit.stream(),
                commit.number(),
                commit.checkpoint().position(),
                commit.changed().stream().map(TableCommit::table).toArray(Integer[]::new),
                commit.changed().stream()
                        .map(table -> SnapshotFacts.currentId(table.metadata()))
                        .toArray(Long[]::new));
        if (commit.number() % TRIM_EVERY == 0) {
            trim(sql, commit.stream(), commit.number() - KEPT_COMMITS);
        }
    }

    /** The table's new snapshot has the same rows as the one before, which may now expire, so reads are pinned to it. */
    static void substitute(Sql sql, TableCommit table, @Nullable Long before) {
        sql.update(
                """
                UPDATE commit_log_snapshots s SET snapshot_id = $3 FROM tables t
                WHERE t.namespace = $1 AND t.name = $2 AND s.stream = t.stream AND s.stream_table = t.stream_table
                AND s.snapshot_id = $4""", table.name().namespace(), table.name().table(), SnapshotFacts.currentId(table.metadata()), before);
    }

    static void forget(Sql sql, String stream) {
        sql.update("DELETE FROM commit_log WHERE stream = $1", stream);
        sql.update("DELETE FROM commit_log_snapshots WHERE stream = $1", stream);
    }

    /** A new table must not inherit the snapshots of an earlier one with its number. */
    private static void forgetEarlierTables(Sql sql, StreamCommit commit) {
        var created = commit.changed().stream()
                .filter(table -> table.baseLocation() == null)
                .map(TableCommit::table);
        var tables = Stream.concat(created, commit.removed().stream()).toArray(Integer[]::new);
        if (tables.length > 0) {
            sql.update(
                    "DELETE FROM commit_log_snapshots WHERE stream = $1 AND stream_table = ANY ($2)",
                    commit.stream(),
                    tables);
        }
    }

    /** Of older commits, keeps only the snapshots that are still current, or were so when some table fell behind. */
    private static void trim(Sql sql, String stream, long lastOld) {
        sql.update("DELETE FROM commit_log WHERE stream = $1 AND number <= $2", stream, lastOld);
        sql.update("""
                WITH needed AS MATERIALIZED (SELECT DISTINCT behind_since FROM tables WHERE stream = $1),
                old AS (SELECT ctid, number, lead(number) OVER (PARTITION BY stream_table ORDER BY number) AS replaced
                        FROM commit_log_snapshots WHERE stream = $1 AND number <= $2)
                DELETE FROM commit_log_snapshots WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM old WHERE replaced IS NOT NULL
                    AND NOT EXISTS (SELECT FROM needed WHERE behind_since >= number AND behind_since < replaced)))""", stream, lastOld);
    }
}
