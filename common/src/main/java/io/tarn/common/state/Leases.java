package io.tarn.common.state;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;

/** Says who may commit to a stream. Each claim gets a higher token, which fences off all earlier holders. */
public final class Leases {
    private final Database database;

    public Leases(Database database) {
        this.database = database;
    }

    /** Waits for transactions that passed {@link #check}, so no commit with an older token lands after it returns. */
    public long claim(String name) {
        return database.first("""
                        INSERT INTO leases (name, token) VALUES ($1, 1)
                        ON CONFLICT (name) DO UPDATE SET token = leases.token + 1 RETURNING token""", name).orElseThrow().getLong(0);
    }

    /** Fails with {@code FENCED} unless the token is the latest. Locks the lease until the transaction ends. */
    public void check(Sql transaction, String name, long token) {
        if (transaction
                .first("SELECT 1 FROM leases WHERE name = $1 AND token = $2 FOR UPDATE", name, token)
                .isEmpty()) {
            throw fenced(name);
        }
    }

    public static TarnException fenced(String name) {
        return new TarnException(ErrorCode.FENCED, "'%s' has a newer owner, so this one stops.".formatted(name));
    }
}
