package io.tarn.gateway.access;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.vertx.sqlclient.Row;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The people who log in. There are none until an admin makes one. */
public final class Users {
    private static final String SELECT = "SELECT name, role, created_at FROM users";

    private final Database database;

    public record User(String name, Role role, Instant createdAt) {}

    public Users(Database database) {
        this.database = database;
    }

    public List<User> list() {
        return database.query(SELECT + " ORDER BY name").stream()
                .map(Users::read)
                .toList();
    }

    public User get(String name) {
        return database.first(SELECT + " WHERE name = $1", name)
                .map(Users::read)
                .orElseThrow(() -> missing(name));
    }

    /** What is null stays as it was, and a new user is then a viewer. A new password ends the user's sessions. */
    public User put(String name, @Nullable Role role, @Nullable Secret password) {
        var roleName = role == null ? null : role.name();
        if (password == null) {
            if (database.update("UPDATE users SET role = coalesce($2, role) WHERE name = $1", name, roleName) == 0) {
                throw TarnException.invalid("the new user '%s' has no password. Give one.".formatted(name));
            }
            return get(name);
        }
        var hash = Passwords.hash(password);
        database.transaction(sql -> {
            sql.update("""
                    INSERT INTO users (name, role, password) VALUES ($1, coalesce($2, 'VIEWER'), $3)
                    ON CONFLICT (name) DO UPDATE SET role = coalesce($2, users.role), password = $3""", name, roleName, hash);
            return sql.update("DELETE FROM sessions WHERE user_name = $1", name);
        });
        return get(name);
    }

    /** The user's sessions end with it. */
    public void delete(String name) {
        if (database.update("DELETE FROM users WHERE name = $1", name) == 0) {
            throw missing(name);
        }
    }

    /** The time it takes does not tell whether the user exists. */
    boolean hasPassword(String name, Secret password) {
        var hash = hashOf(name);
        // Stretching takes a while, in which the password may be changed.
        return Passwords.matches(password, hash) && hash.equals(hashOf(name));
    }

    private String hashOf(String name) {
        return database.first("SELECT password FROM users WHERE name = $1", name)
                .map(row -> row.getString(0))
                .orElse(Passwords.NONE);
    }

    private static User read(Row row) {
        return new User(
                row.getString(0),
                Role.valueOf(row.getString(1)),
                row.getOffsetDateTime(2).toInstant());
    }

    private static TarnException missing(String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND, "there is no user '%s'. GET /api/v1/users lists them.".formatted(name));
    }
}
