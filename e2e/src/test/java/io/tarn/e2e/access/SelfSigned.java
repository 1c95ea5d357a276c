package io.tarn.e2e.access;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A new certificate for one name, and its key, as PEM files. */
final class SelfSigned {
    private static final String PASSWORD = "only-for-tests";

    final Path certificate;
    final Path key;
    final SSLContext context;

    /** @param name such as {@code ip:127.0.0.1} */
    SelfSigned(String name) throws IOException, GeneralSecurityException {
        var folder = Rig.newFolder("certificate");
        var file = folder.resolve("store.p12");
        Commands.run(new ProcessBuilder(
                        Rig.jdkProgram("keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "own",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=" + name,
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString()))
                .succeeded();
        var store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        certificate = pem(
                folder.resolve("certificate.pem"),
                "CERTIFICATE",
                store.getCertificate("own").getEncoded());
        key = pem(
                folder.resolve("key.pem"),
                "PRIVATE KEY",
                store.getKey("own", PASSWORD.toCharArray()).getEncoded());
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    }

    private static Path pem(Path file, String label, byte[] content) throws IOException {
        return Files.writeString(
                file,
                "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(content), label));
    }
}
