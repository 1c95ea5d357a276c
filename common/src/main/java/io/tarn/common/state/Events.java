package io.tarn.common.state;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What users should know has happened to a job or layer. Only the newest of each subject are kept. */
public final class Events {
    public static final int KEPT = 1_000;
    public static final int LONGEST_MESSAGE = 4_000;

    public enum Level {
        INFO,
        WARNING,
        ERROR
    }

    public record Event(Instant at, Level level, @Nullable String table, String message) {}

    private final Database database;

    public Events(Database database) {
        this.database = database;
    }

    public void record(String subject, Level level, @Nullable String table, String message) {
        record(subject, level, table, message, false);
    }

    /** @param schemaChange whether a table came, went or changed its columns, which alerts can pass on */
    public void record(String subject, Level level, @Nullable String table, String message, boolean schemaChange) {
        database.update(
                """
                WITH added AS (
                    INSERT INTO events (subject, level, table_name, message, schema_change) VALUES ($1, $2, $3, $4, $5))
                DELETE FROM events WHERE subject = $1
                AND id <= (SELECT id FROM events WHERE subject = $1 ORDER BY id DESC OFFSET $6 LIMIT 1)""", subject, level.name(), table, Sql.storable(message, LONGEST_MESSAGE), schemaChange, KEPT - 1L);
    }

    /** The subject under which the lines that another one logged are kept. */
    public static String logOf(String subject) {
        return "log/" + subject;
    }

    /** Newest first. */
    public List<Event> recent(String subject, int limit) {
        return database
                .query(
                        "SELECT at, level, table_name, message FROM events WHERE subject = $1 ORDER BY id DESC LIMIT $2",
                        subject,
                        (long) limit)
                .stream()
                .map(row -> new Event(
                        row.getOffsetDateTime(0).toInstant(),
                        Level.valueOf(row.getString(1)),
                        row.getString(2),
                        row.getString(3)))
                .toList();
    }
}
