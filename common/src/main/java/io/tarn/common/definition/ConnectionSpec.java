package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.tarn.common.json.Json;
import io.tarn.common.json.Required;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach an outside system. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ConnectionSpec.Mysql.class, name = ConnectionSpec.Mysql.TYPE),
    @JsonSubTypes.Type(value = ClickHouseConnection.class, name = ClickHouseConnection.TYPE),
    @JsonSubTypes.Type(value = S3Connection.class, name = S3Connection.TYPE),
    @JsonSubTypes.Type(value = KafkaConnection.class, name = KafkaConnection.TYPE),
    @JsonSubTypes.Type(value = IcebergConnection.class, name = IcebergConnection.TYPE),
})
public sealed interface ConnectionSpec
        permits ConnectionSpec.Mysql, IcebergConnection, ClickHouseConnection, S3Connection, KafkaConnection {
    String LAKE = "lake";
    String CLICKHOUSE = "clickhouse";

    /** These always exist. They come from Tarn's settings, and are not stored. */
    Map<String, BuiltIn> BUILT_IN = Map.of(
            LAKE, new BuiltIn(IcebergConnection.TYPE, "Tarn's own catalog"),
            CLICKHOUSE, new BuiltIn(ClickHouseConnection.TYPE, "The ClickHouse that Tarn runs layers on"));

    record BuiltIn(String type, String comment) {}

    /** Who gets to see the secrets, such as a URL. An edit keeps the stored secrets only while this stays equal. */
    Object recipient();

    default String typeName() {
        return Json.MAPPER.valueToTree(this).path("type").asText();
    }

    /** @param tlsCa the PEM certificates to trust, instead of the JVM's */
    record Mysql(
            @Required String host,
            Integer port,
            @Required String user,
            @Nullable Secret password,
            Tls tls,
            @Nullable String tlsCa,
            @Nullable String comment)
            implements ConnectionSpec {
        public static final String TYPE = "mysql";

        public Mysql {
            Fields.required("host", host);
            Fields.required("user", user);
            port = Fields.between("port", requireNonNullElse(port, 3306), 1, 65_535);
            tls = requireNonNullElse(tls, tlsCa == null ? Tls.PREFERRED : Tls.VERIFY_CA);
        }

        /** Any host: a failover points the connection at a replica, which has the same accounts. */
        @Override
        public Object recipient() {
            return TYPE;
        }
    }

    /** As MySQL's own {@code --ssl-mode}. */
    enum Tls {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY
    }
}
