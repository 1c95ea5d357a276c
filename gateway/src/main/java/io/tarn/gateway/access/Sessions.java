package io.tarn.gateway.access;

import io.tarn.common.access.Credentials;
import io.tarn.common.state.Database;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who is logged in. It is all in PostgreSQL, so a login holds on every gateway and ends on all at once. */
public final class Sessions {
    public static final Duration LIFE = Duration.ofHours(12);
    public static final Duration LINK_LIFE = Duration.ofMinutes(15);

    private final Database database;

    public Sessions(Database database) {
        this.database = database;
    }

    /**
     * @param user null for the owner
     * @return the secret for its cookie
     */
    public String open(@Nullable String user) {
        return add(user, false, LIFE);
    }

    /** @return a code that opens one session */
    public String newLink(@Nullable String user) {
        return add(user, true, LINK_LIFE);
    }

    /** Uses up a link's code, and opens its session. */
    public Optional<String> redeem(String code) {
        return database.first(
                        "DELETE FROM sessions WHERE digest = $1 AND is_link AND expires_at > now() RETURNING user_name",
                        Credentials.digest(code))
                .map(row -> open(row.getString(0)));
    }

    public Optional<Caller> find(String secret) {
        return database.first("""
                        SELECT name, role FROM sessions LEFT JOIN users ON name = user_name
                        WHERE digest = $1 AND NOT is_link AND expires_at > now()""", Credentials.digest(secret))
                .map(row -> row.getString(0) == null
                        ? Caller.OWNER
                        : new Caller(Caller.Kind.USER, row.getString(0), Role.valueOf(row.getString(1))));
    }

    public void close(String secret) {
        database.update("DELETE FROM sessions WHERE digest = $1", Credentials.digest(secret));
    }

    private String add(@Nullable String user, boolean link, Duration life) {
        var secret = Credentials.random();
        database.update("""
                WITH expired AS (DELETE FROM sessions WHERE expires_at <= now())
                INSERT INTO sessions VALUES ($1, $2, $3, now() + make_interval(secs => $4))""", Credentials.digest(secret), link, user, (double) life.toSeconds());
        return secret;
    }
}
