package io.tarn.common.service;

import io.tarn.common.json.Json;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a process tells anyone about itself: whether it lives, whether it can work, and its metrics. */
public final class Probes implements Handler<HttpServerRequest> {
    public static final List<String> PATHS = List.of("/health", "/health/live", "/health/ready", "/metrics");
    private static final long PATIENCE_SECONDS = 3;

    private final ServiceContext services;
    private final BooleanSupplier serving;

    public record Health(String status, @Nullable String reason) {}

    /** @param serving whether the process has started its services, and is not stopping them */
    public Probes(ServiceContext services, BooleanSupplier serving) {
        this.services = services;
        this.serving = serving;
    }

    /** Does nothing unless {@code TARN_METRICS_PORT} is set. */
    public void listen() {
        var port = services.settings().web().metricsPort();
        if (port != null) {
            var server = services.vertx()
                    .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                    .requestHandler(this);
            HttpPort.bind(server, services.settings().host(), port, "TARN_METRICS_PORT")
                    .await();
        }
    }

    @Override
    public void handle(HttpServerRequest request) {
        var response = request.response();
        switch (request.path()) {
            case "/health/live" -> report(response, null);
            case "/health" -> report(response, serving.getAsBoolean() ? null : "it is starting or stopping");
            case "/health/ready" -> obstacle().onSuccess(reason -> report(response, reason.orElse(null)));
            case "/metrics" ->
                Blocking.supply(services.metrics()::scrape)
                        .onSuccess(text -> response.putHeader(
                                        HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
                                .end(text))
                        .onFailure(failure -> response.setStatusCode(500).end(failure.toString()));
            case null, default -> response.setStatusCode(404).end();
        }
    }

    private Future<Optional<String>> obstacle() {
        if (!serving.getAsBoolean()) {
            return Future.succeededFuture(Optional.of("it is starting or stopping"));
        }
        return Blocking.run(() -> services.database().execute("SELECT 1"))
                .timeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .map(Optional.<String>empty())
                .otherwise(Optional.of("PostgreSQL does not answer"));
    }

    private static void report(HttpServerResponse response, @Nullable String reason) {
        response.setStatusCode(reason == null ? 200 : 503)
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .end(Json.write(new Health(reason == null ? "up" : "down", reason)));
    }
}
