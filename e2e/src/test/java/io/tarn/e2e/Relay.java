package io.tarn.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Passes TCP connections on to a port of this machine, and can make those that are open fall silent. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
    private final Set<Socket> doomed = ConcurrentHashMap.newKeySet();
    private final AtomicReference<String> lastWords = new AtomicReference<>();
    private final AtomicInteger refusals = new AtomicInteger();
    private volatile String firstWords = "";
    private volatile boolean endsWithLoss;
    private volatile @Nullable String refusal;

    public Relay(int port) throws IOException {
        this(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    public Relay(InetSocketAddress target) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    var client = listener.accept();
                    Thread.startVirtualThread(() -> pass(client, target));
                }
            } catch (IOException _) {
                // The relay was closed.
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** As when a firewall forgets them: nothing more arrives, and neither side is told. */
    void silenceOpenConnections() {
        silenced.addAll(sockets);
    }

    /** The next request with this text reaches the server, whose answer then breaks the connection instead of arriving. */
    public void loseTheAnswerTo(String text) {
        loseTheAnswerTo("", text);
    }

    /** The same, on a connection that has sent the earlier text since this call. */
    public void loseTheAnswerTo(String earlier, String text) {
        firstWords = earlier;
        lastWords.set(text);
    }

    /** Loses that answer and closes, so that no second try gets through. */
    public void endAtTheAnswerTo(String text) {
        endsWithLoss = true;
        loseTheAnswerTo(text);
    }

    /** Answers each request that starts with PUT or GET itself, with this HTTP reply. Null passes them on again. */
    public void refuseWith(@Nullable String reply) {
        refusal = reply;
    }

    public int refusals() {
        return refusals.get();
    }

    public void cutOpenConnections() throws IOException {
        for (var socket : sockets) {
            socket.close();
        }
    }

    public int lostAnswers() {
        return doomed.size();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutOpenConnections();
    }

    private void pass(Socket client, InetSocketAddress target) {
        try (client;
                var server = new Socket(target.getAddress(), target.getPort())) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            sockets.addAll(List.of(client, server));
            Thread.startVirtualThread(() -> copy(client, server));
            copy(server, client);
            sockets.removeAll(List.of(client, server));
        } catch (IOException _) {
            // The server is down, which the client learns from the closing.
        }
    }

    private void copy(Socket from, Socket to) {
        try (to) {
            var buffer = new byte[1 << 16];
            boolean primed = false;
            for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
                if (doomed.contains(from)) {
                    if (endsWithLoss) {
                        close();
                    }
                    return;
                }
                var awaited = lastWords.get();
                var reply = refusal;
                var sent = from.getLocalPort() == port() && (awaited != null || reply != null)
                        ? new String(buffer, 0, read, ISO_8859_1)
                        : "";
                primed = awaited != null && (primed || sent.contains(firstWords));
                if (primed && sent.contains(awaited) && lastWords.compareAndSet(awaited, null)) {
                    doomed.add(to);
                }
                if (reply != null && (sent.startsWith("PUT ") || sent.startsWith("GET "))) {
                    refusals.incrementAndGet();
                    from.getOutputStream().write(reply.getBytes(ISO_8859_1));
                    return;
                }
                if (!silenced.contains(from)) {
                    to.getOutputStream().write(buffer, 0, read);
                }
            }
        } catch (IOException _) {
            // One side has gone, and closing passes that on.
        }
    }
}
