package io.tarn.catalog.access;

import io.tarn.common.catalog.CatalogClients;
import io.tarn.common.catalog.CatalogClients.Client;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The bearer tokens that the catalog takes: Tarn's own two, a client's secret, and an access token given for one. An
 * access token is not stored. It is signed together with the digest of the client's secret, so it ends with that.
 */
public final class Tokens {
    public static final Duration LIFETIME = Duration.ofSeconds(Long.getLong("tarn.catalog.tokenSeconds", 3_600));

    /** Colons, since clients take a token with two dots for a JWT. */
    private static final Pattern ACCESS_TOKEN = Pattern.compile("([\\w-]{1,100}):(\\d{1,12}):(\\p{XDigit}{64})");

    private final Secret adminToken;
    private final Secret readToken;
    private final CatalogClients clients;

    public Tokens(Settings settings, CatalogClients clients) {
        adminToken = settings.token();
        readToken = settings.catalogReadToken();
        this.clients = clients;
    }

    /** Does not wait. */
    public Optional<Caller> ownHolderOf(String token) {
        if (adminToken.matches(token)) {
            return Optional.of(Caller.ADMIN);
        }
        return readToken.matches(token) ? Optional.of(Caller.READER) : Optional.empty();
    }

    public Optional<Caller> clientHolding(String token) {
        var parts = ACCESS_TOKEN.matcher(token);
        var client = parts.matches()
                ? signedFor(parts.group(1), Long.parseLong(parts.group(2)), parts.group(3))
                : clients.withSecret(token);
        return client.map(found -> new Caller(found.name(), found.rights()));
    }

    /** @param name may be empty, since the secret alone tells the client */
    public Optional<String> issue(String name, String secret) {
        long expiry = Instant.now().plus(LIFETIME).getEpochSecond() + 1;
        return clients.withSecret(secret)
                .filter(client -> name.isEmpty() || name.equals(client.name()))
                .map(client -> client.name() + ":" + expiry + ":"
                        + signature(client, expiry).clearText());
    }

    private Optional<Client> signedFor(String name, long expiry, String signature) {
        return Instant.now().getEpochSecond() >= expiry
                ? Optional.empty()
                : clients.named(name).filter(client -> signature(client, expiry).matches(signature));
    }

    private Secret signature(Client client, long expiry) {
        return adminToken.derive("catalog-access:" + client.secretDigest() + ":" + expiry);
    }
}
