package io.tarn.e2e.query;

import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.e2e.rig.TarnProcess;
import io.tarn.query.clickhouse.ClickHouse;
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
        return asBiTool(sql, "");
    }

    /** @param settings as the query of a URL */
    String asBiTool(String sql, String settings) {
        try {
            var port = Files.readString(tarn.clickHouseFolder().resolve("port")).strip();
            return CLIENT.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/?" + settings))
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

    /** A statement that only ClickHouse's own admin may send. */
    void asClickHouseAdmin(String sql) {
        clickHouseAdmin().execute(sql);
    }

    ClickHouse clickHouseAdmin() {
        try {
            var folder = tarn.clickHouseFolder();
            return new ClickHouse(new ClickHouseSettings(
                    URI.create("http://127.0.0.1:"
                            + Files.readString(folder.resolve("port")).strip()),
                    "tarn",
                    new Secret(Files.readString(folder.resolve("password")).strip()),
                    true));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
