package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.json.Required;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A ClickHouse server, reached over its HTTP interface.
 *
 * @param url HTTP, HTTPS, {@code clickhouse://} or JDBC. A user and password in it move to their own fields.
 * @param tlsCa the PEM certificates to trust, instead of the JVM's
 */
public record ClickHouseConnection(
        @Required String url,
        String user,
        @Nullable Secret password,
        @Nullable String tlsCa,
        @Nullable String comment) implements ConnectionSpec {
    public static final String TYPE = "clickhouse";

    public ClickHouseConnection {
        Fields.required("url", url);
        var parsed = ClickHouseUrl.parse(url);
        url = parsed.withoutLogin();
        user = requireNonNullElse(user, requireNonNullElse(parsed.user(), "default"));
        password = parsed.password() == null ? password : parsed.password();
    }

    /** Where the HTTP interface listens. */
    public URI http() {
        return ClickHouseUrl.parse(url).http();
    }

    /** The database of tables that are named without one. */
    public @Nullable String database() {
        return ClickHouseUrl.parse(url).database();
    }

    @Override
    public Object recipient() {
        return http();
    }
}
