package io.tarn.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** Passes TCP connections on to a port of this machine, and can make those that are open fall silent. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
    private final Set<Socket> doomed = ConcurrentHashMap.newKeySet();
    private final AtomicReference<String> lastWords = new AtomicReference<>();

    public Relay(int port) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    var client = listener.accept();
                    var server = new Socket(InetAddress.getLoopbackAddress(), port);
                    sockets.addAll(List.of(client, server));
                    Thread.startVirtualThread(() -> copy(client, server));
                    Thread.startVirtualThread(() -> copy(server, client));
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
        lastWords.set(text);
    }

    public int lostAnswers() {
        return doomed.size();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (var socket : sockets) {
            socket.close();
        }
    }

    private void copy(Socket from, Socket to) {
        try (to) {
            var buffer = new byte[1 << 16];
            for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
                if (doomed.contains(from)) {
                    return;
                }
                var awaited = lastWords.get();
                if (awaited != null
                        && from.getLocalPort() == port()
                        && new String(buffer, 0, read, ISO_8859_1).contains(awaited)
                        && lastWords.compareAndSet(awaited, null)) {
                    doomed.add(to);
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
