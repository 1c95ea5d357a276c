package io.tarn.e2e.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tarn.cli.server.Ports;
import io.tarn.common.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback server that keeps what it accepts. */
final class Webhook implements AutoCloseable {
    static final String PATH = "/hooks/only-we-know";

    final AtomicInteger status = new AtomicInteger(204);
    final List<Call> calls = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    record Call(String body, String signature) {
        String field(String name) {
            return Json.read(body, JsonNode.class).path(name).asText();
        }
    }

    Webhook() throws IOException {
        server.createContext(PATH, this::take);
        server.start();
    }

    String url() {
        return "http://%s:%d%s".formatted(Ports.LOOPBACK, server.getAddress().getPort(), PATH);
    }

    List<String> each(String field) {
        return calls.stream().map(call -> call.field(field)).toList();
    }

    List<String> texts(String subject, String event) {
        return calls.stream()
                .filter(call -> call.field("subject").equals(subject)
                        && call.field("event").equals(event))
                .map(call -> call.field("text"))
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void take(HttpExchange exchange) throws IOException {
        try (exchange) {
            var call = new Call(
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    requireNonNullElse(exchange.getRequestHeaders().getFirst("X-Tarn-Signature"), ""));
            int answer = status.get();
            if (answer == 204) {
                calls.add(call);
            }
            exchange.sendResponseHeaders(answer, -1);
        }
    }
}
