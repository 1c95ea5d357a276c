package io.tarn.cdc.source;

import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.tarn.common.access.Authorities;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.ConnectionSpec.Tls;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/** A connection's TLS settings, for both of the clients that talk to MySQL. */
final class Encryption {
    private static final String CHECK_HOST_NAME = "HTTPS";

    private final ConnectionSpec.Mysql spec;
    private final TrustManager trust;

    Encryption(ConnectionSpec.Mysql spec) {
        this.spec = spec;
        boolean verifies = spec.tls() == Tls.VERIFY_CA || spec.tls() == Tls.VERIFY_IDENTITY;
        trust = (verifies
                        ? Authorities.of(spec.tlsCa(), "the field 'tls_ca'").trust()
                        : InsecureTrustManagerFactory.INSTANCE)
                .getTrustManagers()[0];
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
}
