package io.tarn.gateway.alert;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.query.LayerStatus;
import io.tarn.common.state.Sql;
import io.tarn.gateway.monitor.Condition;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Tells one alert of the syncs, refreshes and schema changes since its last round. */
final class News {
    /** The mark of subjects that have none of their own yet. */
    private static final String ANY = "";

    private final Sql sql;
    private final String name;
    private final AlertSpec alert;

    private record Mark(Instant finishedAt, long event) {}

    News(Sql transaction, String name, AlertSpec alert) {
        sql = transaction;
        this.name = name;
        this.alert = alert;
    }

    /** What happened before is no news. */
    static void startNow(Sql transaction, String alert) {
        transaction.update("DELETE FROM alert_marks WHERE alert = $1", alert);
        transaction.update(
                "INSERT INTO alert_marks SELECT $1, $2, now(), coalesce(max(id), 0) FROM events", alert, ANY);
    }

    void follow(List<Condition> conditions) {
        var marks = sql.query("SELECT subject, finished_at, event FROM alert_marks WHERE alert = $1", name).stream()
                .collect(toMap(
                        row -> row.getString(0),
                        row -> new Mark(row.getOffsetDateTime(1).toInstant(), row.getLong(2))));
        for (var condition : conditions) {
            var subject = condition.unit().toString();
            var old = marks.getOrDefault(subject, marks.get(ANY));
            var mark = old == null
                    ? null
                    : new Mark(tellFinish(condition, old.finishedAt()), tellSchemaChanges(subject, old.event()));
            if (mark != null && !mark.equals(old)) {
                sql.update("""
                        INSERT INTO alert_marks VALUES ($1, $2, $3, $4)
                        ON CONFLICT (alert, subject) DO UPDATE SET finished_at = $3, event = $4""", name, subject, mark.finishedAt().atOffset(ZoneOffset.UTC), mark.event());
            }
        }
    }

    private Instant tellFinish(Condition condition, Instant told) {
        var topic = condition.status() instanceof LayerStatus ? Topic.REFRESH : Topic.SYNC;
        var at = requireNonNullElse(condition.finishedAt(), told).truncatedTo(ChronoUnit.MICROS);
        if (!alert.events().contains(topic) || !at.isAfter(told)) {
            return told;
        }
        var news = topic == Topic.REFRESH ? "has finished a refresh." : "has finished a sync.";
        Outbox.add(sql, name, Notice.of(at, topic, condition.unit().toString(), null, null, news));
        return at;
    }

    private long tellSchemaChanges(String subject, long told) {
        if (!alert.events().contains(Topic.SCHEMA_CHANGE)) {
            return told;
        }
        var changes = sql.query(
                "SELECT id, at, table_name, message FROM events WHERE subject = $1 AND id > $2 AND schema_change ORDER BY id",
                subject,
                told);
        for (var change : changes) {
            var table = change.getString(2);
            var news = "saw the table %s change. %s".formatted(table, change.getString(3));
            Outbox.add(
                    sql,
                    name,
                    Notice.of(
                            change.getOffsetDateTime(1).toInstant(), Topic.SCHEMA_CHANGE, subject, table, null, news));
        }
        return changes.isEmpty() ? told : changes.getLast().getLong(0);
    }
}
