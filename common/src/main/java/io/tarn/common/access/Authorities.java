package io.tarn.common.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarn.common.problem.TarnException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The certificates that a TLS client trusts.
 *
 * @param certificates none for the JVM's
 */
public record Authorities(List<Certificate> certificates, TrustManagerFactory trust, SSLSocketFactory sockets) {
    /**
     * @param pem null for the JVM's certificates
     * @param origin what a message calls it
     */
    public static Authorities of(@Nullable String pem, String origin) {
        try {
            KeyStore store = null;
            var certificates = new ArrayList<Certificate>();
            if (pem != null) {
                certificates.addAll(CertificateFactory.getInstance("X.509")
                        .generateCertificates(new ByteArrayInputStream(pem.getBytes(ISO_8859_1))));
                store = KeyStore.getInstance(KeyStore.getDefaultType());
                store.load(null, null);
                for (var certificate : certificates) {
                    store.setCertificateEntry("authority-" + store.size(), certificate);
                }
            }
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return new Authorities(certificates, trust, context.getSocketFactory());
        } catch (GeneralSecurityException | IOException e) {
            throw TarnException.invalid("%s holds no certificates that can be read (%s). Give them in PEM."
                    .formatted(origin, e.getMessage()));
        }
    }
}
