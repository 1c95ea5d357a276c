package io.tarn.cdc.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.ConnectionSpec.Tls;
import io.tarn.common.problem.TarnException;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A connection's TLS settings, for both of the clients that talk to MySQL. */
final class Encryption {
    private static final String CHECK_HOST_NAME = "HTTPS";

    private final ConnectionSpec.Mysql spec;
    private final TrustManager trust;

    Encryption(ConnectionSpec.Mysql spec) {
        this.spec = spec;
        boolean verifies = spec.tls() == Tls.VERIFY_CA || spec.tls() == Tls.VERIFY_IDENTITY;
        trust = (verifies ? authorities(spec.tlsCa()) : InsecureTrustManagerFactory.INSTANCE).getTrustManagers()[0];
    }

    ClientSSLOptions options() {
        return new ClientSSLOptions()
                .setTrustOptions(TrustOptions.wrap(trust))
                .setHostnameVerificationAlgorithm(hostNameCheck());
    }

    SSLSocket wrap(Socket plain) throws IOException {
        try {
            var context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {trust}, null);
            var socket = (SSLSocket) context.getSocketFactory().createSocket(plain, spec.host(), spec.port(), true);
            var parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm(hostNameCheck());
            socket.setSSLParameters(parameters);
            return socket;
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private String hostNameCheck() {
        return spec.tls() == Tls.VERIFY_IDENTITY ? CHECK_HOST_NAME : "";
    }

    private static TrustManagerFactory authorities(@Nullable String pem) {
        try {
            KeyStore store = null;
            if (pem != null) {
                store = KeyStore.getInstance(KeyStore.getDefaultType());
                store.load(null, null);
                for (var certificate : CertificateFactory.getInstance("X.509")
                        .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
                    store.setCertificateEntry("authority-" + store.size(), certificate);
                }
            }
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory;
        } catch (GeneralSecurityException | IOException e) {
            throw TarnException.invalid(
                    "'tls_ca' holds no certificate that can be read (%s). Give the text of a PEM file."
                            .formatted(e.getMessage()));
        }
    }
}
