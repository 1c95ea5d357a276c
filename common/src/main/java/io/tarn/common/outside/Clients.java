package io.tarn.common.outside;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.OutsideFiles;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.jspecify.annotations.Nullable;

/** Puts a connection in the terms of Iceberg's clients. */
final class Clients {
    static final Duration TO_CONNECT = Duration.ofSeconds(10);
    static final Duration TO_ANSWER = Duration.ofSeconds(60);

    private Clients() {}

    static Client open(String name, IcebergConnection spec) {
        var own = fileProperties(spec);
        var properties = new HashMap<>(own);
        put(properties, CatalogProperties.URI, spec.uri());
        put(properties, CatalogProperties.WAREHOUSE_LOCATION, spec.location());
        properties.put(CatalogProperties.FILE_IO_IMPL, OutsideFiles.class.getName());
        return switch (spec.catalog()) {
            case REST -> RestServer.open(name, rest(spec), own);
            case STORAGE -> new MetadataFolders(requireNonNull(spec.location()), OutsideFiles.with(own));
            case JDBC ->
                metastore(new JdbcCatalog(), requireNonNullElse(spec.catalogName(), name), jdbc(spec, properties));
            case HIVE -> HiveClients.open(name, properties);
            case GLUE -> metastore(new GlueCatalog(), name, glue(spec, properties));
        };
    }

    static Map<String, String> fileProperties(IcebergConnection spec) {
        if ((spec.accessKey() == null) != (spec.secretKey() == null)) {
            throw TarnException.invalid("the connection has only one of 'access_key' and 'secret_key'. Give both.");
        }
        var properties = new HashMap<String, String>();
        put(properties, S3FileIOProperties.ENDPOINT, spec.endpoint());
        put(properties, AwsClientProperties.CLIENT_REGION, spec.region());
        put(properties, S3FileIOProperties.ACCESS_KEY_ID, spec.accessKey());
        put(properties, S3FileIOProperties.SECRET_ACCESS_KEY, spec.secretKey());
        var location = spec.location();
        if (location != null && location.startsWith("file:")) {
            properties.put(OutsideFiles.LOCAL_ROOT, location);
        }
        return properties;
    }

    private static <C extends Catalog & Closeable> Client metastore(
            C catalog, String name, Map<String, String> properties) {
        catalog.initialize(name, properties);
        return new Metastore(catalog, catalog, OutsideFiles.with(properties));
    }

    private static Map<String, String> rest(IcebergConnection spec) {
        var properties = new HashMap<String, String>();
        put(properties, CatalogProperties.URI, spec.uri());
        put(properties, CatalogProperties.WAREHOUSE_LOCATION, spec.warehouse());
        put(properties, OAuth2Properties.TOKEN, spec.token());
        put(properties, OAuth2Properties.CREDENTIAL, spec.credential());
        put(properties, OAuth2Properties.SCOPE, spec.scope());
        if (spec.token() != null || spec.credential() != null) {
            properties.put(AuthProperties.AUTH_TYPE, AuthProperties.AUTH_TYPE_OAUTH2);
            properties.put(
                    OAuth2Properties.OAUTH2_SERVER_URI,
                    requireNonNullElse(
                            spec.oauthUri(), String.valueOf(spec.uri()).replaceFirst("/*$", "/v1/oauth/tokens")));
            // Few servers exchange tokens, and all take the client's credential again.
            properties.put(OAuth2Properties.TOKEN_EXCHANGE_ENABLED, "false");
        }
        if (spec.accessKey() == null) {
            properties.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
        }
        properties.put("rest.client.connection-timeout-ms", Long.toString(TO_CONNECT.toMillis()));
        properties.put("rest.client.socket-timeout-ms", Long.toString(TO_ANSWER.toMillis()));
        properties.put("rest.client.max-retries", "1");
        return properties;
    }

    private static Map<String, String> jdbc(IcebergConnection spec, Map<String, String> properties) {
        put(properties, JdbcCatalog.PROPERTY_PREFIX + "user", spec.user());
        put(properties, JdbcCatalog.PROPERTY_PREFIX + "password", spec.password());
        if (String.valueOf(spec.uri()).startsWith("jdbc:postgresql:")) {
            properties.put(JdbcCatalog.PROPERTY_PREFIX + "socketTimeout", Long.toString(TO_ANSWER.toSeconds()));
        }
        // The client insists on one, though only new tables need it, and those come with their own.
        properties.putIfAbsent(CatalogProperties.WAREHOUSE_LOCATION, "unused");
        return properties;
    }

    private static Map<String, String> glue(IcebergConnection spec, Map<String, String> properties) {
        if (spec.accessKey() == null || spec.region() == null) {
            throw TarnException.invalid("a glue catalog needs 'region', 'access_key' and 'secret_key'. Give them.");
        }
        put(properties, AwsProperties.GLUE_CATALOG_ENDPOINT, spec.uri());
        put(properties, AwsProperties.GLUE_CATALOG_ID, spec.catalogName());
        var provider = AwsClientProperties.CLIENT_CREDENTIALS_PROVIDER;
        properties.put(provider, GlueKeys.class.getName());
        put(properties, provider + "." + GlueKeys.ID, spec.accessKey());
        put(properties, provider + "." + GlueKeys.SECRET, spec.secretKey());
        properties.put(HttpClientProperties.CLIENT_TYPE, HttpClientProperties.CLIENT_TYPE_URLCONNECTION);
        properties.put(AwsProperties.GLUE_CATALOG_SKIP_NAME_VALIDATION, "true");
        return properties;
    }

    private static void put(Map<String, String> properties, String name, @Nullable Object value) {
        if (value != null) {
            properties.put(name, value instanceof Secret secret ? secret.clearText() : value.toString());
        }
    }
}
