package io.tarn.gateway.alert;

import static io.tarn.gateway.alert.AlertSpec.ALERTS;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Database;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.KeptSecrets;
import io.tarn.common.state.Sql;
import io.tarn.gateway.monitor.Conditions;
import io.tarn.gateway.monitor.Rounds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches jobs, layers and loads, and tells those who asked. All it knows is in PostgreSQL, so any gateway can go on. */
public final class Alerts {
    private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
    private static final Duration EVERY = Duration.ofSeconds(2);

    private final Database database;
    private final Definitions definitions;
    private final Conditions conditions;
    private final Courier courier;
    private final Outbox outbox;

    /**
     * @param waiting notices that are not delivered yet
     * @param error why the first of them is not
     */
    public record Status(
            String target, long waiting, @Nullable String error) {}

    public record Incident(
            UUID id,
            String alert,
            String subject,
            Topic event,
            String detail,
            Instant startedAt,
            @Nullable Instant endedAt) {}

    public Alerts(ServiceContext services) {
        database = services.database();
        definitions = services.definitions();
        conditions = new Conditions(services);
        courier = new Courier(services.vertx());
        outbox = new Outbox(database, courier);
    }

    public void watch(Rounds rounds) {
        rounds.every(EVERY, "alerts", List.of(ALERTS), this::look);
    }

    /** The edit with the secrets that it keeps. Fails if it has no target. */
    public AlertSpec complete(String name, AlertSpec edit) {
        var alert = KeptSecrets.in(
                edit,
                () -> definitions.find(ALERTS, name).map(Definitions.Stored::spec),
                spec -> spec instanceof AlertSpec.Email ? spec.target() : "");
        var _ = alert.target();
        return alert;
    }

    /** @return the alert as stored, with the secrets that the edit left out */
    public AlertSpec put(String name, AlertSpec edit) {
        var alert = complete(name, edit);
        if (!isStored(name, alert)) {
            database.transaction(sql -> {
                News.startNow(sql, name);
                return Nothing.NOTHING;
            });
            definitions.put(ALERTS, name, alert);
        }
        return alert;
    }

    /** @return whether it existed */
    public boolean delete(String name) {
        boolean existed = definitions.delete(ALERTS, name);
        List.of("incidents", "alert_marks", "alert_outbox")
                .forEach(table -> database.update("DELETE FROM %s WHERE alert = $1".formatted(table), name));
        return existed;
    }

    public void test(String name, AlertSpec alert) {
        courier.deliver(alert, Notice.of(Instant.now(), Topic.TEST, ALERTS.name() + "/" + name, null, null, "works."));
    }

    public Status status(String name, AlertSpec alert) {
        var row = database.first("SELECT count(*), max(error) FROM alert_outbox WHERE alert = $1", name)
                .orElseThrow();
        return new Status(alert.target(), row.getLong(0), row.getString(1));
    }

    /** Open ones first, then the newest. */
    public List<Incident> incidents(int limit) {
        return database.query("""
                        SELECT id, alert, subject, trouble, detail, started_at, ended_at FROM incidents
                        WHERE announced ORDER BY ended_at IS NULL DESC, started_at DESC LIMIT $1""", (long) limit).stream()
                .map(row -> new Incident(
                        row.getUUID(0),
                        row.getString(1),
                        row.getString(2),
                        Topic.valueOf(row.getString(3)),
                        row.getString(4),
                        row.getOffsetDateTime(5).toInstant(),
                        Sql.instant(row, 6)))
                .toList();
    }

    private boolean isStored(String name, AlertSpec alert) {
        try {
            return definitions
                    .find(ALERTS, name)
                    .filter(stored -> stored.spec().equals(alert))
                    .isPresent();
        } catch (TarnException _) {
            // Its secrets are under a lost key, and are being given again.
            return false;
        }
    }

    private void look(Rounds.Round round) {
        var alerts = definitions.list(ALERTS);
        var seen = conditions.all();
        round.conclude(sql -> {
            for (var alert : alerts) {
                // The lock makes a deletion wait, so that nothing of the alert is left after it.
                if (sql.first(
                                "SELECT FROM definitions WHERE kind = $1 AND name = $2 FOR KEY SHARE",
                                ALERTS.name(),
                                alert.name())
                        .isPresent()) {
                    var covered = seen.stream()
                            .filter(condition -> alert.spec().covers(condition.unit()))
                            .toList();
                    new Incidents(sql, alert.name(), alert.spec(), round.at()).follow(covered);
                    new News(sql, alert.name(), alert.spec()).follow(covered);
                }
            }
        });
        alerts.forEach(alert -> Blocking.run(() -> outbox.send(alert.name(), alert.spec()))
                .onFailure(failure -> LOG.warn("Alert {} waits: {}", alert.name(), failure.getMessage())));
    }
}
