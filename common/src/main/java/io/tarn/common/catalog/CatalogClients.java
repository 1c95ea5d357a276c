package io.tarn.common.catalog;

import io.tarn.common.access.Credentials;
import io.tarn.common.definition.CatalogRights;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.state.Sql;
import io.vertx.sqlclient.Row;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The named clients of the catalog. Nothing is cached, so a change holds on all instances at once. */
public final class CatalogClients {
    /** @param secretMade when it got its present secret */
    public record Client(String name, CatalogRights rights, String secretDigest, Instant secretMade) {}

    private static final String SELECT = "SELECT name, rights, secret_digest, secret_made FROM catalog_clients ";

    private final Sql sql;

    public CatalogClients(Sql sql) {
        this.sql = sql;
    }

    /** Creates the client or replaces its rights. Returns the secret of a new one. */
    public Optional<Secret> put(String name, CatalogRights rights) {
        var secret = Credentials.random();
        return sql.first("""
                        INSERT INTO catalog_clients (name, secret_digest, rights) VALUES ($1, $2, $3)
                        ON CONFLICT (name) DO UPDATE SET rights = excluded.rights RETURNING secret_digest = $2""", name, Credentials.digest(secret), Json.write(rights))
                .filter(isNew -> isNew.getBoolean(0))
                .map(_ -> new Secret(secret));
    }

    /** Empty if there is no such client. */
    public Optional<Secret> replaceSecret(String name) {
        var secret = Credentials.random();
        return sql.first(
                        "UPDATE catalog_clients SET secret_digest = $2, secret_made = now() WHERE name = $1 RETURNING 1",
                        name,
                        Credentials.digest(secret))
                .map(_ -> new Secret(secret));
    }

    /** Returns whether there was such a client. */
    public boolean revoke(String name) {
        return sql.update("DELETE FROM catalog_clients WHERE name = $1", name) == 1;
    }

    public List<Client> all() {
        return sql.query(SELECT + "ORDER BY name").stream()
                .map(CatalogClients::client)
                .toList();
    }

    public Optional<Client> named(String name) {
        return sql.first(SELECT + "WHERE name = $1", name).map(CatalogClients::client);
    }

    public Optional<Client> withSecret(String secret) {
        return sql.first(SELECT + "WHERE secret_digest = $1", Credentials.digest(secret))
                .map(CatalogClients::client);
    }

    private static Client client(Row row) {
        return new Client(
                row.getString(0),
                Json.read(row.getString(1), CatalogRights.class),
                row.getString(2),
                row.getOffsetDateTime(3).toInstant());
    }
}
