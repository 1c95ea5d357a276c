package io.tarn.e2e.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.cli.server.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.subethamail.smtp.auth.EasyAuthenticationHandlerFactory;
import org.subethamail.smtp.auth.LoginFailedException;
import org.subethamail.smtp.server.SMTPServer;

/** A loopback mail server that wants STARTTLS and a login. */
final class Mailbox implements AutoCloseable {
    static final String PASSWORD = "the postman rings twice";

    final List<String> mails = new CopyOnWriteArrayList<>();
    private final int port = Ports.free();
    private final SelfSigned own;
    private final SMTPServer server;

    Mailbox(String certifiedName) throws IOException, GeneralSecurityException {
        own = new SelfSigned(certifiedName);
        server = SMTPServer.port(port)
                .bindAddress(InetAddress.getLoopbackAddress())
                .hostName("localhost")
                .enableTLS()
                .requireTLS()
                .startTlsSocketFactory(own.context)
                .requireAuth()
                .authenticationHandlerFactory(new EasyAuthenticationHandlerFactory((_, password, _) -> {
                    if (!password.equals(PASSWORD)) {
                        throw new LoginFailedException();
                    }
                }))
                .messageHandler((_, _, _, data) -> mails.add(new String(data, UTF_8)))
                .build();
        server.start();
    }

    Map<String, Object> alert(Map<String, ?> changes) throws IOException {
        var alert = new HashMap<String, Object>(Map.of(
                "type",
                "email",
                "host",
                Ports.LOOPBACK,
                "port",
                port,
                "tls_ca",
                Files.readString(own.certificate),
                "user",
                "tarn",
                "password",
                PASSWORD,
                "from",
                "tarn@example.com",
                "to",
                "duty@example.com"));
        alert.putAll(changes);
        return alert;
    }

    @Override
    public void close() {
        server.stop();
    }
}
