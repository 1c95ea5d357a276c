package io.tarn.common.cluster;

import io.tarn.common.definition.Secret;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import java.util.Set;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * Mutual TLS with nothing to set up. A cluster's first member makes a key and a certificate, and both ends of every
 * connection must show that one. The others get the key from the roster, where the secret key protects it.
 */
record BusKey(String certificate, Secret key) {
    static BusKey generate() {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            var pair = generator.generateKeyPair();
            var name = new X500Name("CN=Tarn's bus");
            // It counts as long as its cluster runs.
            var never = Date.from(Instant.parse("9999-12-31T23:59:59Z"));
            var certificate = new JcaX509v3CertificateBuilder(
                            name, BigInteger.ONE, Date.from(Instant.EPOCH), never, name, pair.getPublic())
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()));
            return new BusKey(
                    pem("CERTIFICATE", certificate.getEncoded()),
                    new Secret(pem("PRIVATE KEY", pair.getPrivate().getEncoded())));
        } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    EventBusOptions options() {
        return new EventBusOptions()
                .setSsl(true)
                // The JVM's own ciphers are slow until they have been compiled, which takes most of a snapshot.
                .setSslEngineOptions(new OpenSSLEngineOptions())
                .setEnabledSecureTransportProtocols(Set.of("TLSv1.3"))
                .addEnabledCipherSuite("TLS_AES_128_GCM_SHA256")
                .setClientAuth(ClientAuth.REQUIRED)
                .setTrustAll(false)
                .setKeyCertOptions(new PemKeyCertOptions()
                        .setCertValue(Buffer.buffer(certificate))
                        .setKeyValue(Buffer.buffer(key.clearText())))
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(certificate)));
    }

    private static String pem(String type, byte[] content) throws IOException {
        var text = new StringWriter();
        try (var writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(type, content));
        }
        return text.toString();
    }
}
