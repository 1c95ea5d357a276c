package io.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A running catalog, reached with plain HTTP so that the driver leaves it most of the machine.
 *
 * @param takesKeys whether it asks for idempotency keys, which Iceberg's client then sends with every change
 */
record CatalogServer(String name, String url, String token, boolean takesKeys, ProcessHandle process) {
    /** Reads the whole reply, and keeps none of it. */
    void fetch(String path) {
        call(path, null, OutputStream.nullOutputStream());
    }

    byte[] get(String path) {
        return send(path, null);
    }

    /** Single quotes are sent as double ones. */
    byte[] send(String path, @Nullable String body) {
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        call(path, body, reply);
        return reply.toByteArray();
    }

    private void call(String path, @Nullable String body, OutputStream sink) {
        try {
            HttpURLConnection http =
                    (HttpURLConnection) URI.create(url + path).toURL().openConnection();
            http.setRequestProperty("Authorization", "Bearer " + token);
            if (body != null) {
                http.setRequestProperty("Content-Type", "application/json");
                if (takesKeys) {
                    http.setRequestProperty("Idempotency-Key", UUID.randomUUID().toString());
                }
                http.setDoOutput(true);
                http.getOutputStream().write(body.replace('\'', '"').getBytes(UTF_8));
            }
            try (InputStream reply = http.getInputStream()) {
                reply.transferTo(sink);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(name + " failed at " + path, e);
        }
    }

    Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
