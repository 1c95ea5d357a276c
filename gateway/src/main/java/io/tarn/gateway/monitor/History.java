package io.tarn.gateway.monitor;

import io.tarn.common.job.JobStatus;
import io.tarn.common.state.Database;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Each job's rows per second and lag over the last week, for charts without Prometheus. */
public final class History {
    static final Duration EVERY = Duration.ofSeconds(5);
    private static final int MOST_POINTS = 720;

    private final Database database;

    /** The rates are those since the point before, and the lag is the highest since then. */
    public record Point(
            Instant at,
            double changesPerSecond,
            double snapshotRowsPerSecond,
            @Nullable Double lagSeconds) {}

    public History(Database database) {
        this.database = database;
    }

    /** Oldest first. */
    public List<Point> of(String job, Duration period) {
        // The counts start again with the job, and with each load.
        return database.query("""
                        WITH steps AS (
                            SELECT at, lag_seconds, extract(epoch FROM at - lag(at) OVER earlier)::float8 AS seconds,
                                   changes - CASE WHEN changes < lag(changes) OVER earlier THEN 0 ELSE lag(changes) OVER earlier END AS changes,
                                   greatest(0, snapshot_rows - lag(snapshot_rows) OVER earlier) AS snapshot_rows
                            FROM job_samples WHERE job = $1 WINDOW earlier AS (ORDER BY at))
                        SELECT max(at), sum(changes)::float8 / sum(seconds), sum(snapshot_rows)::float8 / sum(seconds), max(lag_seconds)
                        FROM steps WHERE seconds > 0 AND at > now() - make_interval(secs => $2)
                        GROUP BY floor(extract(epoch FROM at)::float8 * $3 / $2) ORDER BY 1""", job, period.toMillis() / 1e3, (double) MOST_POINTS).stream()
                .map(row -> new Point(
                        row.getOffsetDateTime(0).toInstant(), row.getDouble(1), row.getDouble(2), row.getDouble(3)))
                .toList();
    }

    void add(Rounds.Round round, List<Condition> jobs) {
        round.conclude(sql -> {
            for (var job : jobs) {
                if (job.status() instanceof JobStatus status) {
                    var tables = status.tables().values();
                    sql.update(
                            "INSERT INTO job_samples VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                            job.unit().name(),
                            round.at().atOffset(ZoneOffset.UTC),
                            tables.stream().mapToLong(JobStatus.Table::changes).sum(),
                            tables.stream()
                                    .mapToLong(JobStatus.Table::snapshotRows)
                                    .sum(),
                            status.lagSeconds());
                }
            }
        });
    }

    /** After an hour, one sample of every five minutes stays, with their highest lag. What is deleted loses its events and log
     * after a week, and then the marks that keep alerts from telling of those events twice. */
    public void thin(Rounds.Round round) {
        round.conclude(sql -> {
            sql.update("""
                    DELETE FROM job_samples WHERE at < now() - interval '7 days'
                    OR job NOT IN (SELECT name FROM definitions WHERE kind = 'job')""");
            sql.update("""
                    DELETE FROM events WHERE at < now() - interval '7 days'
                    AND regexp_replace(subject, '^log/', '') NOT IN (SELECT kind || '/' || name FROM definitions)""");
            sql.update("""
                    DELETE FROM alert_marks
                    WHERE subject <> '' AND subject NOT IN (SELECT kind || '/' || name FROM definitions)
                        AND NOT EXISTS (SELECT FROM events WHERE events.subject = alert_marks.subject)""");
            sql.update("""
                    MERGE INTO job_samples USING (
                        SELECT job, at, max(at) OVER alike AS kept, max(lag_seconds) OVER alike AS highest
                        FROM job_samples WHERE at < now() - interval '1 hour'
                        WINDOW alike AS (PARTITION BY job, floor(extract(epoch FROM at) / 300))) old
                    ON (job_samples.job, job_samples.at) = (old.job, old.at)
                    WHEN MATCHED AND old.at < kept THEN DELETE
                    WHEN MATCHED AND highest > lag_seconds THEN UPDATE SET lag_seconds = highest""");
        });
    }
}
