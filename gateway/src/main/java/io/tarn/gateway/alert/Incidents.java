package io.tarn.gateway.alert;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.state.Events;
import io.tarn.common.state.Sql;
import io.tarn.gateway.monitor.Condition;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows one alert's incidents through one round. Each is told of once when it starts, and once when it ends. */
final class Incidents {
    private final Sql sql;
    private final String name;
    private final AlertSpec alert;
    private final Instant now;

    private record Key(String subject, Topic trouble) {}

    private record Open(
            UUID id,
            Instant startedAt,
            boolean announced,
            @Nullable Instant wellSince) {}

    Incidents(Sql transaction, String name, AlertSpec alert, Instant now) {
        sql = transaction;
        this.name = name;
        this.alert = alert;
        this.now = now;
    }

    void follow(List<Condition> conditions) {
        var open = open();
        for (var condition : conditions) {
            for (var trouble : List.of(Topic.FAILURE, Topic.LAG)) {
                var key = new Key(condition.unit().toString(), trouble);
                if (alert.events().contains(trouble)) {
                    follow(key, open.remove(key), condition);
                }
            }
        }
        open.forEach((key, incident) -> end(key, incident, "is deleted, or no longer watched."));
    }

    private void follow(Key key, @Nullable Open incident, Condition condition) {
        // A start says nothing yet, and the lag of what fails is no second incident.
        if (condition.state().equals("starting")
                || (key.trouble() == Topic.LAG
                        && condition.failure() != null
                        && alert.events().contains(Topic.FAILURE))) {
            return;
        }
        var detail = detail(key.trouble(), condition);
        if (detail != null) {
            troubled(key, incident == null ? begin(key) : incident, detail);
        } else if (incident != null) {
            var wellSince = requireNonNullElse(incident.wellSince(), now);
            if (!incident.announced() || hasLasted(wellSince)) {
                end(
                        key,
                        incident,
                        "no longer %s. It is %s."
                                .formatted(key.trouble() == Topic.LAG ? "lags" : "fails", condition.state()));
            } else {
                sql.update(
                        "UPDATE incidents SET well_since = $2 WHERE id = $1",
                        incident.id(),
                        wellSince.atOffset(ZoneOffset.UTC));
            }
        }
    }

    private @Nullable String detail(Topic trouble, Condition condition) {
        if (trouble == Topic.FAILURE) {
            return condition.failure() == null ? null : "fails: " + condition.failure();
        }
        return condition.overdueSeconds() * 1e3 > alert.lag().duration().toMillis()
                ? "is %d seconds behind its source.".formatted(Math.round(requireNonNull(condition.lagSeconds())))
                : null;
    }

    private Open begin(Key key) {
        var incident = new Open(UUID.randomUUID(), now, false, null);
        sql.update(
                "INSERT INTO incidents VALUES ($1, $2, $3, $4, '', $5, false)",
                incident.id(),
                name,
                key.subject(),
                key.trouble().name(),
                now.atOffset(ZoneOffset.UTC));
        return incident;
    }

    private void troubled(Key key, Open incident, String detail) {
        boolean due = !incident.announced() && hasLasted(incident.startedAt());
        var storable = Sql.storable(detail, Events.LONGEST_MESSAGE);
        sql.update(
                "UPDATE incidents SET detail = $2, announced = announced OR $3, well_since = NULL WHERE id = $1",
                incident.id(),
                storable,
                due);
        if (due) {
            Outbox.add(sql, name, Notice.of(now, key.trouble(), key.subject(), null, incident.id(), storable));
        }
    }

    private void end(Key key, Open incident, String news) {
        sql.update("UPDATE incidents SET ended_at = now() WHERE id = $1", incident.id());
        sql.update(
                "DELETE FROM incidents WHERE ended_at < now() - interval '90 days' OR (id = $1 AND NOT announced)",
                incident.id());
        if (incident.announced() && alert.events().contains(Topic.RECOVERY)) {
            Outbox.add(sql, name, Notice.of(now, Topic.RECOVERY, key.subject(), null, incident.id(), news));
        }
    }

    private boolean hasLasted(Instant since) {
        return !since.plus(alert.after().duration()).isAfter(now);
    }

    private Map<Key, Open> open() {
        return sql
                .query(
                        "SELECT subject, trouble, id, started_at, announced, well_since FROM incidents WHERE alert = $1 AND ended_at IS NULL",
                        name)
                .stream()
                .collect(toMap(
                        row -> new Key(row.getString(0), Topic.valueOf(row.getString(1))),
                        row -> new Open(
                                row.getUUID(2),
                                row.getOffsetDateTime(3).toInstant(),
                                row.getBoolean(4),
                                Sql.instant(row, 5)),
                        (first, _) -> first,
                        HashMap::new));
    }
}
