package io.tarn.gateway.access;

import io.tarn.common.access.Credentials;
import io.tarn.common.definition.Interval;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.vertx.sqlclient.Row;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bearer tokens for programs, each with a role of its own. */
public final class Tokens {
    /** Lets scanners recognise a token that has leaked. */
    private static final String PREFIX = "tarn_";

    private static final String COLUMNS = "name, role, created_by, created_at, expires_at, used_at";

    private final Database database;

    /**
     * @param usedAt to the minute
     * @param token only in the reply that makes it
     */
    public record Token(
            String name,
            Role role,
            String createdBy,
            Instant createdAt,
            @Nullable Instant expiresAt,
            @Nullable Instant usedAt,
            @Nullable String token) {}

    public Tokens(Database database) {
        this.database = database;
    }

    public List<Token> list() {
        return database.query("SELECT " + COLUMNS + " FROM api_tokens ORDER BY name").stream()
                .map(row -> read(row, null))
                .toList();
    }

    public Token create(String name, Role role, @Nullable Interval life, Caller creator) {
        var secret = PREFIX + Credentials.random();
        return database.first(
                        """
                        INSERT INTO api_tokens (name, digest, role, created_by, expires_at)
                        VALUES ($1, $2, $3, $4, now() + make_interval(secs => $5)) ON CONFLICT DO NOTHING RETURNING\s""" + COLUMNS,
                        name,
                        Credentials.digest(secret),
                        role.name(),
                        creator.label(),
                        life == null ? null : life.duration().toMillis() / 1e3)
                .map(row -> read(row, secret))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.CONFLICT,
                        "there is a token '%s' already. Revoke it, or choose another name.".formatted(name)));
    }

    public void revoke(String name) {
        if (database.update("DELETE FROM api_tokens WHERE name = $1", name) == 0) {
            throw new TarnException(
                    ErrorCode.NOT_FOUND, "there is no token '%s'. GET /api/v1/tokens lists them.".formatted(name));
        }
    }

    public Optional<Caller> find(String secret) {
        if (!secret.startsWith(PREFIX)) {
            return Optional.empty();
        }
        return database.first("""
                        WITH valid AS (SELECT name, role FROM api_tokens WHERE digest = $1 AND coalesce(expires_at > now(), true)),
                        used AS (
                            UPDATE api_tokens SET used_at = now()
                            WHERE name IN (SELECT name FROM valid) AND coalesce(used_at < now() - interval '1 minute', true))
                        SELECT name, role FROM valid""", Credentials.digest(secret))
                .map(row -> new Caller(Caller.Kind.TOKEN, row.getString(0), Role.valueOf(row.getString(1))));
    }

    private static Token read(Row row, @Nullable String secret) {
        return new Token(
                row.getString(0),
                Role.valueOf(row.getString(1)),
                row.getString(2),
                row.getOffsetDateTime(3).toInstant(),
                Sql.instant(row, 4),
                Sql.instant(row, 5),
                secret);
    }
}
