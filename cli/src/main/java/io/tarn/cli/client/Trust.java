package io.tarn.cli.client;

import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

/** The certificates of a PEM file, trusted instead of the JVM's. */
final class Trust {
    private final List<Certificate> certificates;
    private final SSLContext context;

    Trust(Path file) {
        try (InputStream pem = Files.newInputStream(file)) {
            certificates = List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : certificates) {
                store.setCertificateEntry("certificate" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
        } catch (IOException | GeneralSecurityException e) {
            throw TarnException.invalid(
                    "%s holds no certificates (%s). Give a PEM file.".formatted(file, e.getMessage()));
        }
    }

    void applyTo(HttpsURLConnection https) {
        https.setSSLSocketFactory(context.getSocketFactory());
        // It is asked only when the name does not match, as when a server is called on loopback.
        https.setHostnameVerifier((_, session) -> showsOneOfThem(session));
    }

    private boolean showsOneOfThem(SSLSession session) {
        try {
            return certificates.contains(session.getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException _) {
            return false;
        }
    }
}
