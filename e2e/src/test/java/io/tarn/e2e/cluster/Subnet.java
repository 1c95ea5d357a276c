package io.tarn.e2e.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Stands for Docker's network: a loopback address for each container, and a DNS server that knows their services. */
final class Subnet implements AutoCloseable {
    private static final int QUESTION_AT = 12;
    private static final byte[] ADDRESS_RECORD = HexFormat.of().parseHex("c00c00010001000000000004");

    private final String prefix = "127.%d.%d."
            .formatted(
                    ThreadLocalRandom.current().nextInt(1, 255),
                    ThreadLocalRandom.current().nextInt(256));
    private final Map<String, String> services = new ConcurrentHashMap<>();
    private final DatagramSocket dns = new DatagramSocket(0, InetAddress.getLoopbackAddress());

    Subnet() throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    var packet = new DatagramPacket(new byte[512], 512);
                    dns.receive(packet);
                    packet.setData(answer(packet.getData()));
                    dns.send(packet);
                }
            } catch (IOException _) {
                // The subnet was closed.
            }
        });
    }

    String newAddress(String service) {
        var address = prefix + (services.size() + 1);
        services.put(address, service);
        return address;
    }

    String dnsServer() {
        return "127.0.0.1:" + dns.getLocalPort();
    }

    @Override
    public void close() {
        dns.close();
    }

    private byte[] answer(byte[] query) {
        var name = new String(query, QUESTION_AT + 1, query[QUESTION_AT], US_ASCII);
        var addresses = services.keySet().stream()
                .filter(address -> services.get(address).equals(name))
                .toList();
        int end = QUESTION_AT;
        while (query[end] != 0) {
            end += query[end] + 1;
        }
        var reply = ByteBuffer.allocate(512).put(query, 0, end + 5);
        reply.putShort(2, (short) 0x8180).putShort(6, (short) addresses.size()).putInt(8, 0);
        addresses.forEach(address ->
                reply.put(ADDRESS_RECORD).put(InetAddress.ofLiteral(address).getAddress()));
        return Arrays.copyOf(reply.array(), reply.position());
    }
}
