package io.tarn.e2e.query;

import io.tarn.common.json.Json;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Calls that need more of the reply than the API's client gives, and those of a BI tool. */
public record Http(TarnProcess tarn) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    <T> CompletableFuture<HttpResponse<T>> sql(Map<String, ?> request, HttpResponse.BodyHandler<T> body) {
        return CLIENT.sendAsync(
                HttpRequest.newBuilder(URI.create(tarn.url() + "/api/v1/sql"))
                        .header("Authorization", "Bearer " + tarn.token())
                        .POST(HttpRequest.BodyPublishers.ofString(Json.write(request)))
                        .build(),
                body);
    }

    public HttpResponse<String> sql(Map<String, ?> request) {
        return sql(request, HttpResponse.BodyHandlers.ofString()).join();
    }

    /** Straight to ClickHouse. The answer is rows of values with tabs between them, or an error. */
    public String asBiTool(String sql) {
        try {
            var port = Files.readString(tarn.clickHouseFolder().resolve("port")).strip();
            return CLIENT.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                                    .header("X-ClickHouse-User", "bi")
                                    .header(
                                            "X-ClickHouse-Key",
                                            Files.readString(tarn.clickHouseFolder()
                                                            .resolve("bi-password"))
                                                    .strip())
                                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join()
                    .body()
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
