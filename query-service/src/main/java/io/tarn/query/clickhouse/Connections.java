package io.tarn.query.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.ClickHouseConnection;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** Gives a client for any ClickHouse connection. */
public final class Connections {
    private final Definitions definitions;
    private final ClickHouse own;

    public Connections(ServiceContext services, ClickHouse own) {
        definitions = services.definitions();
        this.own = own;
    }

    /** By the definition as it is now. A client holds nothing that needs closing. */
    public ClickHouse named(String name) {
        return name.equals(ConnectionSpec.CLICKHOUSE)
                ? own
                : client(definitions.connection(name, ClickHouseConnection.class));
    }

    ClickHouse sealed(String connection) {
        return client(definitions.unseal(connection, ClickHouseConnection.class));
    }

    private static ClickHouse client(ClickHouseConnection spec) {
        var password = requireNonNullElse(spec.password(), new Secret(""));
        return new ClickHouse(
                new ClickHouseSettings(spec.http(), spec.user(), password, false),
                spec.database(),
                spec.tlsCa() == null ? null : trusting(spec.tlsCa()));
    }

    private static SSLSocketFactory trusting(String pem) {
        try {
            var store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (var certificate : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException | IOException _) {
            throw TarnException.invalid("the field 'tls_ca' holds no readable certificate. Give one or more, in PEM.");
        }
    }
}
