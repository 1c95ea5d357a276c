package io.tarn.cli.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Finds loopback ports for the embedded servers. */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    private static final Set<DatagramSocket> CLAIMS = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** Below the range of outgoing connections, one of which could take the port before its server listens. */
    public static int free() {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(23_000, 32_768);
            if (isFree(port) && claim(port)) {
                return port;
            }
        }
    }

    /** The port that the server in this folder had last time, if it is still free. */
    public static int remembered(Path folder) throws IOException {
        Path file = folder.resolve("port");
        int last = Files.exists(file) ? Integer.parseInt(Files.readString(file).strip()) : free();
        int port = isFree(last) ? last : free();
        PrivateFiles.write(file, Integer.toString(port));
        return port;
    }

    public static void tryToListen(String host, int port) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(host, port));
        }
    }

    /** Holding the UDP port of the same number keeps every Tarn on this machine, this one too, from choosing it again. */
    private static boolean claim(int port) {
        try {
            return CLAIMS.add(new DatagramSocket(port, InetAddress.ofLiteral(LOOPBACK)));
        } catch (BindException _) {
            return false;
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isFree(int port) {
        try {
            tryToListen(LOOPBACK, port);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
