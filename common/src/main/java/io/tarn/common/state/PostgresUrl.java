package io.tarn.common.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jspecify.annotations.Nullable;

/** One reading of a PostgreSQL URL, for both drivers: Flyway needs JDBC. */
record PostgresUrl(
        String host,
        int port,
        String database,
        String user,
        Secret password,
        SslMode sslMode,
        @Nullable String rootCertificate) {
    static final String SCHEMA = "tarn";

    static PostgresUrl parse(URI url) {
        if (url.getHost() == null
                || url.getRawUserInfo() == null
                || url.getPath().length() < 2) {
            throw TarnException.invalid(
                    "the PostgreSQL URL lacks a user, host or database. Write it as postgresql://user:password@host:port/database.");
        }
        var login = url.getRawUserInfo().split(":", 2);
        var options = Arrays.stream(requireNonNullElse(url.getRawQuery(), "").split("&"))
                .map(option -> option.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(toMap(pair -> pair[0], pair -> decode(pair[1]), (_, last) -> last));
        return new PostgresUrl(
                url.getHost(),
                url.getPort() < 0 ? 5432 : url.getPort(),
                url.getPath().substring(1),
                decode(login[0]),
                new Secret(login.length == 2 ? decode(login[1]) : ""),
                sslMode(options.getOrDefault("sslmode", "prefer")),
                options.get("sslrootcert"));
    }

    PgConnectOptions connectOptions() {
        var tls = new ClientSSLOptions()
                .setTrustAll(!verifies())
                .setHostnameVerificationAlgorithm(sslMode == SslMode.VERIFY_FULL ? "HTTPS" : "");
        if (rootCertificate != null) {
            tls.setTrustOptions(new PemTrustOptions().addCertPath(rootCertificate));
        }
        var options = new PgConnectOptions()
                .setHost(host)
                .setPort(port)
                .setDatabase(database)
                .setUser(user)
                .setPassword(password.clearText())
                .setSslMode(sslMode)
                .setCachePreparedStatements(true)
                .addProperty("application_name", "tarn")
                .addProperty("search_path", SCHEMA);
        if (sslMode != SslMode.DISABLE) {
            options.setSslOptions(tls);
        }
        return options;
    }

    FluentConfiguration flyway() {
        return Flyway.configure().dataSource(jdbc(), user, password.clearText()).schemas(SCHEMA);
    }

    /** Without the user and password. */
    String jdbc() {
        var url = "jdbc:postgresql://%s:%d/%s?sslmode=%s"
                .formatted(host, port, URLEncoder.encode(database, UTF_8), sslMode.value);
        if (rootCertificate != null) {
            return url + "&sslrootcert=" + URLEncoder.encode(rootCertificate, UTF_8);
        }
        return verifies() ? url + "&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory" : url;
    }

    private boolean verifies() {
        return sslMode == SslMode.VERIFY_CA || sslMode == SslMode.VERIFY_FULL;
    }

    private static SslMode sslMode(String text) {
        try {
            return SslMode.of(text);
        } catch (IllegalArgumentException e) {
            throw TarnException.invalid(
                    "'%s' is not an sslmode. Choose disable, allow, prefer, require, verify-ca or verify-full."
                            .formatted(text));
        }
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }
}
