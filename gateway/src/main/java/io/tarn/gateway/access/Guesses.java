package io.tarn.gateway.access;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import java.util.List;

/** Checks passwords, and limits wrong ones across all gateways. */
public final class Guesses {
    private static final int WINDOW_SECONDS = 300;

    private final Database database;
    private final Users users;

    private record Limit(String key, int attempts) {}

    public Guesses(Database database, Users users) {
        this.database = database;
        this.users = users;
    }

    /** An attempt counts before it is checked, so that many at once gain nothing. A right one is taken back. */
    public boolean isRight(String user, Secret password, String address) {
        var limits = List.of(
                new Limit("address " + address, 30),
                new Limit("user %s at %s".formatted(user, address), 5),
                new Limit("user " + user, 50));
        database.update(
                "DELETE FROM login_attempts WHERE since < now() - make_interval(secs => $1)", (double) WINDOW_SECONDS);
        // A refusal rolls back, so one address alone cannot use up a user's attempts.
        database.transaction(sql -> {
            limits.forEach(limit -> count(sql, limit));
            return Nothing.NOTHING;
        });
        boolean right = users.hasPassword(user, password);
        if (right) {
            limits.forEach(limit ->
                    database.update("UPDATE login_attempts SET attempts = attempts - 1 WHERE key = $1", limit.key()));
        }
        return right;
    }

    private static void count(Sql sql, Limit limit) {
        var row = sql.first("""
                        INSERT INTO login_attempts (key, attempts) VALUES ($1, 1)
                        ON CONFLICT (key) DO UPDATE SET attempts = login_attempts.attempts + 1
                        RETURNING attempts, extract(epoch FROM now() - since)::integer""", limit.key()).orElseThrow();
        if (row.getInteger(0) > limit.attempts()) {
            throw new TarnException(
                    ErrorCode.TOO_MANY_REQUESTS,
                    "too many logins have failed. Try again in %d seconds."
                            .formatted(Math.max(1, WINDOW_SECONDS - row.getInteger(1))));
        }
    }
}
