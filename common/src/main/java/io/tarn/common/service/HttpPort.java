package io.tarn.common.service;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the API's port and the catalog's have in common. */
public final class HttpPort {
    private static final int DRAIN_SECONDS = 3;
    private static final String BEARER = "Bearer ";
    private static final Set<String> METHODS = Set.of("GET", "HEAD", "POST", "PUT", "DELETE");

    private HttpPort() {}

    /**
     * @param setting the one that changes the port, to name if it is taken
     * @param unreadable answers what is not HTTP, or has too long a head, and closes the connection
     */
    public static Future<HttpServer> listen(
            ServiceContext context,
            int port,
            String setting,
            Handler<HttpServerRequest> routes,
            Handler<HttpServerRequest> unreadable) {
        var settings = context.settings();
        var tls = settings.web().tls();
        boolean catalog = port == settings.catalogPort();
        Function<HttpServerOptions, HttpServer> server = options -> context.vertx()
                .createHttpServer(options.setHttp2ClearTextEnabled(false))
                .requestHandler(request -> {
                    time(request, catalog ? "tarn.catalog.requests" : "tarn.api.requests", context.metrics());
                    // Every body is JSON, but curl labels it a form unless told otherwise, and Vert.x would decode
                    // that.
                    request.headers().remove(HttpHeaders.CONTENT_TYPE);
                    routes.handle(request);
                })
                .invalidRequestHandler(unreadable);
        var listening = bind(server.apply(options(context, tls)), settings.host(), port, setting);
        if (tls == null || !catalog || !settings.clickhouse().embedded()) {
            return listening;
        }
        return listening.compose(_ -> server.apply(new HttpServerOptions()).listen(tls.enginePort(), "127.0.0.1"));
    }

    /** Takes no new connections, and gives the requests under way a few seconds to end. */
    public static Future<?> drain(@Nullable Future<HttpServer> listening) {
        return listening == null
                ? Future.succeededFuture()
                : listening.compose(server -> server.shutdown(DRAIN_SECONDS, TimeUnit.SECONDS));
    }

    /** Whether the request has this bearer token. The time it takes says nothing about the token. */
    public static boolean bears(HttpServerRequest request, Secret token) {
        return bearer(request).filter(token::matches).isPresent();
    }

    public static Optional<String> bearer(HttpServerRequest request) {
        return Optional.ofNullable(request.getHeader(HttpHeaders.AUTHORIZATION))
                .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
                .map(header -> header.substring(BEARER.length()).strip());
    }

    static Future<HttpServer> bind(HttpServer server, String host, int port, String setting) {
        return server.listen(port, host)
                .recover(failure -> Future.failedFuture(new TarnException(
                        ErrorCode.UNAVAILABLE,
                        "Tarn cannot listen on %s:%d (%s). Free the port, or set %s."
                                .formatted(host, port, failure.getMessage(), setting),
                        failure)));
    }

    private static HttpServerOptions options(ServiceContext context, WebSettings.@Nullable Tls tls) {
        if (tls == null) {
            return new HttpServerOptions();
        }
        var pem = new PemKeyCertOptions()
                .setCertPath(tls.certificate().toString())
                .setKeyPath(tls.key().toString());
        try {
            pem.loadKeyStore(context.vertx());
        } catch (Exception e) {
            throw TarnException.invalid(
                    "TARN_TLS_CERT and TARN_TLS_KEY cannot be used (%s). Give a PEM certificate chain, and its RSA or EC key without a passphrase."
                            .formatted(e.getMessage()));
        }
        return new HttpServerOptions().setSsl(true).setKeyCertOptions(pem);
    }

    private static void time(HttpServerRequest request, String meter, MeterRegistry metrics) {
        var clock = Timer.start(metrics);
        var method =
                METHODS.contains(request.method().name()) ? request.method().name() : "OTHER";
        var response = request.response();
        response.bodyEndHandler(_ -> clock.stop(Timer.builder(meter)
                .description("HTTP requests that were answered")
                .tags("method", method, "status", Integer.toString(response.getStatusCode()))
                .register(metrics)));
    }
}
