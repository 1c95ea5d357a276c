package io.tarn.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** Sends requests as they are written, for tests of what a server makes of them. */
public record RawHttp(String url, @Nullable String token) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Reply(int status, HttpHeaders headers, String text) {
        public String contentType() {
            return headers.firstValue("Content-Type").orElse("");
        }

        public JsonNode json() {
            return Json.read(text, JsonNode.class);
        }
    }

    public Reply send(String method, String path) {
        return send(method, path, "");
    }

    /**
     * The body is labelled as a form, as curl's is by default. Its single quotes are sent as double ones.
     *
     * @param headers names and values in turn
     */
    public Reply send(String method, String path, String body, String... headers) {
        var request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        if (headers.length > 0) {
            request.headers(headers);
        }
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        var reply = CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Reply(reply.statusCode(), reply.headers(), reply.body());
    }
}
