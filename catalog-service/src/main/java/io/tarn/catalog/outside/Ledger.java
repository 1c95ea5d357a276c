package io.tarn.catalog.outside;

import io.tarn.common.bus.Nothing;
import io.tarn.common.json.Json;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.vertx.sqlclient.Row;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What PostgreSQL holds of the streams that write to outside catalogs. */
record Ledger(Database database) {
    private static final long NO_COMMIT = -1;

    /** @param agreed the stream's last commit that the table has, as do all that it is read with */
    record Standing(String uuid, long agreed) {}

    List<OwnTable> tables(String stream) {
        return database.query("SELECT * FROM outside_tables WHERE stream = $1", stream).stream()
                .map(row -> new OwnTable(
                        row.getString("uuid"),
                        name(row),
                        row.getInteger("stream_table"),
                        row.getString("location"),
                        row.getLong("last_commit"),
                        row.getLong("behind_since")))
                .toList();
    }

    List<OwnTable> tables(String stream, String connection) {
        return tables(stream).stream()
                .filter(table -> connection.equals(table.name().connection()))
                .toList();
    }

    boolean hasMultiTableCommits(String stream) {
        return database.first("SELECT 1 FROM outside_streams WHERE stream = $1 AND multi_table_commits", stream)
                .isPresent();
    }

    void noteMultiTableCommits(String stream, boolean available) {
        database.update("""
                INSERT INTO outside_streams (stream, multi_table_commits) VALUES ($1, $2)
                ON CONFLICT (stream) DO UPDATE SET multi_table_commits = $2""", stream, available);
    }

    Optional<Delivery> undelivered(String stream) {
        return database.first(
                        "SELECT undelivered FROM outside_streams WHERE stream = $1 AND undelivered IS NOT NULL", stream)
                .map(row -> Json.read(row.getString(0), Delivery.class));
    }

    /** In the transaction that makes the commit. */
    static void enter(Sql sql, String stream, Delivery delivery) {
        sql.update("""
                INSERT INTO outside_streams VALUES ($1, false, $2)
                ON CONFLICT (stream) DO UPDATE SET undelivered = $2""", stream, Json.write(delivery));
        sql.update(
                "DELETE FROM outside_tables WHERE stream = $1 AND uuid = ANY ($2)",
                stream,
                delivery.dropped().stream().map(OwnTable::uuid).toArray(String[]::new));
        sql.update(
                """
                INSERT INTO outside_tables
                SELECT $1, t ->> 'uuid', $2, t #>> '{name,namespace}', t #>> '{name,table}', (t ->> 'number')::integer, t ->> 'location', $3
                FROM json_array_elements($4::text::json) AS t
                ON CONFLICT (stream, uuid) DO UPDATE SET namespace = excluded.namespace, name = excluded.name, last_commit = $3""",
                stream,
                delivery.connection(),
                delivery.number(),
                Json.write(delivery.steps().stream().map(Step::table).toList()));
    }

    static void markBehind(Sql sql, String stream, long commit, Set<Integer> behind) {
        sql.update("""
                UPDATE outside_tables SET behind_since = CASE WHEN behind_since IS NULL THEN $2::bigint END
                WHERE stream = $1 AND (behind_since IS NULL) = (stream_table = ANY ($3))""", stream, commit - 1, behind.toArray(Integer[]::new));
    }

    void delivered(String stream, Delivery delivery) {
        database.transaction(sql -> {
            if (sql.update("""
                    UPDATE outside_streams SET undelivered = NULL WHERE stream = $1 AND undelivered IS NOT NULL
                    AND $2 = (SELECT number FROM streams WHERE name = $1 FOR SHARE)""", stream, delivery.number()) > 0) {
                markBehind(sql, stream, delivery.number(), delivery.behind());
            }
            return Nothing.NOTHING;
        });
    }

    /** The table no longer counts as the stream's copy, so it is loaded again and then replaced. */
    static void giveUp(Sql sql, String stream, OwnTable table) {
        sql.update(
                "UPDATE outside_tables SET last_commit = $3 WHERE stream = $1 AND uuid = $2",
                stream,
                table.uuid(),
                NO_COMMIT);
    }

    void forget(String stream) {
        database.update("""
                WITH tables AS (DELETE FROM outside_tables WHERE stream = $1)
                UPDATE outside_streams SET undelivered = NULL WHERE stream = $1""", stream);
    }

    /** Of those tables that some stream writes. */
    List<Standing> standings(Collection<TableName> tables) {
        return database
                .query(
                        """
                        SELECT t.uuid,
                            least(min(t.behind_since) OVER (PARTITION BY t.stream), s.number - (o.undelivered IS NOT NULL)::integer)
                        FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (connection, namespace, name)
                        JOIN outside_tables t USING (connection, namespace, name)
                        JOIN outside_streams o USING (stream) JOIN streams s ON s.name = t.stream""",
                        tables.stream().map(TableName::connection).toArray(String[]::new),
                        tables.stream().map(TableName::namespace).toArray(String[]::new),
                        tables.stream().map(TableName::table).toArray(String[]::new))
                .stream()
                .map(row -> new Standing(row.getString(0), row.getLong(1)))
                .toList();
    }

    private static TableName name(Row row) {
        return new TableName(row.getString("connection"), row.getString("namespace"), row.getString("name"));
    }
}
