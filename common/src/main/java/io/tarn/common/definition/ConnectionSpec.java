package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import org.jspecify.annotations.Nullable;

/** How to reach an outside system. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes(@JsonSubTypes.Type(value = ConnectionSpec.Mysql.class, name = "mysql"))
public sealed interface ConnectionSpec {
    /** @param tlsCa the PEM certificates to trust, instead of the JVM's */
    record Mysql(
            String host,
            Integer port,
            String user,
            @Nullable Secret password,
            Tls tls,
            @Nullable String tlsCa,
            @Nullable String comment)
            implements ConnectionSpec {
        public Mysql {
            Fields.required("host", host);
            Fields.required("user", user);
            port = Fields.between("port", requireNonNullElse(port, 3306), 1, 65_535);
            tls = requireNonNullElse(tls, tlsCa == null ? Tls.PREFERRED : Tls.VERIFY_CA);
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
