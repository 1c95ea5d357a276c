package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarn.common.access.Authorities;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/** The certificates of a PEM file, trusted instead of the JVM's. */
final class Trust {
    private final Authorities authorities;

    Trust(Path file) {
        try {
            authorities = Authorities.of(Files.readString(file, ISO_8859_1), file.toString());
        } catch (IOException e) {
            throw TarnException.invalid("%s cannot be read (%s). Give a PEM file.".formatted(file, e));
        }
    }

    void applyTo(HttpsURLConnection https) {
        https.setSSLSocketFactory(authorities.sockets());
        // It is asked only when the name does not match, as when a server is called on loopback.
        https.setHostnameVerifier((_, session) -> showsOneOfThem(session));
    }

    private boolean showsOneOfThem(SSLSession session) {
        try {
            return authorities.certificates().contains(session.getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException _) {
            return false;
        }
    }
}
