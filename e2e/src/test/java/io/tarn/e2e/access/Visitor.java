package io.tarn.e2e.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.json.Json;
import io.tarn.e2e.rig.TarnProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;

/** Calls the API with fixed headers, as a browser or a program does. */
record Visitor(String url, Map<String, String> headers) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Visitor console(TarnProcess tarn) {
        return new Visitor(tarn.url(), Map.of("X-Requested-With", "tarn"));
    }

    static Visitor bearing(TarnProcess tarn, String token) {
        return new Visitor(tarn.url(), Map.of("Authorization", "Bearer " + token));
    }

    Visitor with(String header, String value) {
        var all = new HashMap<>(headers);
        all.put(header, value);
        return new Visitor(url, all);
    }

    Visitor without(String header) {
        var all = new HashMap<>(headers);
        all.remove(header);
        return new Visitor(url, all);
    }

    /** The same visitor, with the cookie that the call sets. */
    Visitor after(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return with(
                "Cookie", reply.headers().firstValue("Set-Cookie").orElseThrow().split(";", 2)[0]);
    }

    HttpResponse<String> logIn(String user, String password) {
        return send("POST", "/login", Map.of("user", user, "password", password));
    }

    int status(String method, String path) {
        return send(method, path, Map.of()).statusCode();
    }

    HttpResponse<String> send(String method, String path, Map<String, ?> body) {
        var request = HttpRequest.newBuilder(URI.create(url + "/api/v1" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.isEmpty() ? "" : Json.write(body)));
        headers.forEach(request::header);
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
