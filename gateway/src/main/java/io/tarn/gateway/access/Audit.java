package io.tarn.gateway.access;

import io.tarn.common.json.Json;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who changed what. An entry is written before the change is tried, so that no change lacks one. */
public final class Audit {
    private static final int LONGEST_TEXT = 16_000;

    private final Database database;

    /**
     * @param body as Tarn understood it, with secrets masked
     * @param status of the reply; null while the call runs, or if its gateway died
     */
    public record Entry(
            long id,
            Instant at,
            String actor,
            String address,
            String action,
            @Nullable String body,
            @Nullable Integer status) {}

    public Audit(Database database) {
        this.database = database;
    }

    /** @return the entry's id */
    public long begin(String actor, String address, String action) {
        return database.first("""
                        WITH old AS (DELETE FROM audit WHERE at < now() - interval '1 year')
                        INSERT INTO audit (actor, address, action) VALUES ($1, $2, $3) RETURNING id""", actor, storable(address), storable(action))
                .orElseThrow()
                .getLong(0);
    }

    /** A status alone shows at once, but is not worth making the reply wait for the disk. */
    public void end(long id, @Nullable Object body, int status) {
        database.update("""
                UPDATE audit SET body = $2::text, status = $3
                WHERE id = $1 AND ($2::text IS NOT NULL OR set_config('synchronous_commit', 'off', true) = 'off')""", id, body == null ? null : storable(Json.write(body)), status);
    }

    /** Newest first. */
    public List<Entry> before(long id, int limit) {
        return database
                .query(
                        "SELECT id, at, actor, address, action, body, status FROM audit WHERE id < $1 ORDER BY id DESC LIMIT $2",
                        id,
                        (long) limit)
                .stream()
                .map(row -> new Entry(
                        row.getLong(0),
                        row.getOffsetDateTime(1).toInstant(),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getInteger(6)))
                .toList();
    }

    private static String storable(String text) {
        return Sql.storable(text, LONGEST_TEXT);
    }
}
