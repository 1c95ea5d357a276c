package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.TarnException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Someone else's Iceberg catalog, and the store of its files.
 *
 * @param uri of the REST server, the JDBC database or the Hive metastore; for Glue, an endpoint other than Amazon's
 * @param warehouse the folder or S3 prefix of its tables. A REST catalog may want a name instead.
 * @param credential {@code id:secret} of an OAuth2 client
 * @param catalogName under which a JDBC catalog keeps its tables, or the account that owns a Glue catalog
 * @param endpoint of an S3 store other than Amazon's
 */
public record IcebergConnection(
        Kind catalog,
        @Nullable String uri,
        @Nullable String warehouse,
        @Nullable Secret token,
        @Nullable Secret credential,
        @Nullable String oauthUri,
        @Nullable String scope,
        @Nullable String user,
        @Nullable Secret password,
        @Nullable String catalogName,
        @Nullable String endpoint,
        @Nullable String region,
        @Nullable Secret accessKey,
        @Nullable Secret secretKey,
        @Nullable String comment)
        implements ConnectionSpec {
    public static final String TYPE = "iceberg";

    private static final String HTTP = "https?://[^/@?#\\s]+(/[^?#\\s]*)?";
    private static final String THRIFT = "thrift://[^/@?#,\\s]+:\\d+";
    private static final Pattern LOCATION = Pattern.compile("(?:file:/*)?(/.*[^/])/*|(s3[an]?://[^/@]+(?:/.*[^/])?)/*");

    public enum Kind {
        REST,
        JDBC,
        /** Metadata files alone, as Hadoop's catalog lays them out. */
        STORAGE,
        HIVE,
        GLUE
    }

    public IcebergConnection {
        if (catalog == null) {
            throw TarnException.invalid("the field 'catalog' is missing. Choose rest, jdbc, storage, hive or glue.");
        }
        switch (catalog) {
            case REST -> form("uri", uri, HTTP, "https://host:port/path");
            case JDBC -> form("uri", uri, "jdbc:(?!.*(?i:password=|@)).+", "jdbc:postgresql://host:port/database");
            case HIVE -> form("uri", uri, "%1$s(,%1$s)*".formatted(THRIFT), "thrift://host:port");
            case STORAGE -> Fields.required("warehouse", warehouse);
            case GLUE -> optionalUrl("uri", uri);
        }
        optionalUrl("endpoint", endpoint);
        optionalUrl("oauth_uri", oauthUri);
        if (catalog != Kind.REST
                && warehouse != null
                && !LOCATION.matcher(warehouse).matches()) {
            throw TarnException.invalid(
                    "the field 'warehouse' is not a location. Write it as s3://bucket/prefix or file:///absolute/path.");
        }
    }

    /** The warehouse as {@code file:///absolute} or on S3, with no slash at its end. Null if it is only a name. */
    public @Nullable String location() {
        var parts = LOCATION.matcher(requireNonNullElse(warehouse, ""));
        if (!parts.matches()) {
            return null;
        }
        return parts.group(1) == null ? parts.group(2) : "file://" + parts.group(1);
    }

    public List<Secret> secrets() {
        return Stream.of(token, credential, password, accessKey, secretKey)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public Object recipient() {
        return Arrays.asList(catalog, uri, oauthUri, endpoint);
    }

    private static void optionalUrl(String field, @Nullable String value) {
        if (value != null) {
            form(field, value, HTTP, "https://host:port");
        }
    }

    /** The value is not repeated, since it may hold a password. */
    private static void form(String field, @Nullable String value, String pattern, String example) {
        Fields.required(field, value);
        if (value != null && !value.matches(pattern)) {
            throw TarnException.invalid(
                    "the field '%s' does not fit. Write it as %s, and give any login in its own fields."
                            .formatted(field, example));
        }
    }
}
