package io.tarn.gateway.alert;

import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Events;
import io.tarn.common.state.Sql;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that wait in PostgreSQL. Each alert's go out in order, by one gateway at a time, and are tried for a day. */
final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final Duration GIVE_UP_AFTER = Duration.ofDays(1);
    private static final long MOST_ROUTINE = 1_000;
    private static final long MOST_WAITING = 10_000;

    private final Database database;
    private final Courier courier;

    Outbox(Database database, Courier courier) {
        this.database = database;
        this.courier = courier;
    }

    /** A full outbox drops routine notices long before those of incidents. */
    static void add(Sql transaction, String alert, Notice notice) {
        transaction.update(
                "INSERT INTO alert_outbox (alert, notice) SELECT $1, $2 WHERE (SELECT count(*) FROM alert_outbox WHERE alert = $1) < $3",
                alert,
                Json.write(notice),
                notice.incident() == null ? MOST_ROUTINE : MOST_WAITING);
    }

    /** Stops at the first that fails, or that another gateway is sending. */
    void send(String name, AlertSpec alert) {
        boolean sent = true;
        while (sent) {
            sent = database.first("""
                            UPDATE alert_outbox SET due_at = now() + make_interval(secs => $2), attempts = attempts + 1
                            WHERE id = (SELECT min(id) FROM alert_outbox WHERE alert = $1) AND due_at <= now()
                            RETURNING id, notice""", name, 3.0 * Courier.PATIENCE.toSeconds())
                    .map(row -> send(name, alert, row.getLong(0), Json.read(row.getString(1), Notice.class)))
                    .orElse(false);
        }
    }

    private boolean send(String name, AlertSpec alert, long id, Notice notice) {
        try {
            courier.deliver(alert, notice);
        } catch (TarnException failure) {
            LOG.warn("Alert {}: {}", name, failure.detail());
            if (notice.at().plus(GIVE_UP_AFTER).isAfter(Instant.now())) {
                database.update("""
                        UPDATE alert_outbox SET error = $2, due_at = now() + make_interval(secs => 2 ^ least(attempts - 1, 6))
                        WHERE id = $1""", id, Sql.storable(failure.detail(), Events.LONGEST_MESSAGE));
                return false;
            }
        }
        database.update("DELETE FROM alert_outbox WHERE id = $1", id);
        return true;
    }
}
