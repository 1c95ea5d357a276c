package io.tarn.cli.replicate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A database as {@code mysql://user:password@host:port/database}. Errors never repeat it, since it may hold a password. */
public record MysqlUrl(String user, @Nullable Secret password, String host, int port, String database) {
    private static final Pattern FORM = Pattern.compile(
            "(?:mysql|mariadb)://(?<user>[^:/]+?)(?::(?<password>.*))?@(?<host>[\\w.-]+|\\[[\\w:.]+])(?::(?<port>\\d{1,5}))?/(?<database>[^/?]+)/?");

    public static MysqlUrl parse(String url) {
        Matcher parts = FORM.matcher(url);
        if (!parts.matches()) {
            throw malformed();
        }
        String password = parts.group("password");
        return new MysqlUrl(
                decoded(parts.group("user")),
                password == null ? null : new Secret(decoded(password)),
                parts.group("host").replaceAll("[\\[\\]]", ""),
                Integer.parseInt(requireNonNullElse(parts.group("port"), "3306")),
                decoded(parts.group("database")));
    }

    /** The database's name, made fit for a job and a namespace. */
    public String plainName() {
        return database.replaceAll("\\W", "_").replaceFirst("^(?![A-Za-z])", "db_");
    }

    private static String decoded(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException _) {
            throw malformed();
        }
    }

    private static TarnException malformed() {
        return TarnException.invalid(
                "the URL is not of the form mysql://user@host:3306/database. Give user, host and database and nothing after them, and percent-encode symbols.");
    }
}
