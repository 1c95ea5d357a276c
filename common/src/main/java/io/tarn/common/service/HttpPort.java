package io.tarn.common.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;

/** What the API's port and the catalog's have in common. */
public final class HttpPort {
    private static final String BEARER = "Bearer ";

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
        var host = context.settings().host();
        return context.vertx()
                .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .requestHandler(request -> {
                    // Every body is JSON, but curl labels it a form unless told otherwise, and Vert.x would decode
                    // that.
                    request.headers().remove(HttpHeaders.CONTENT_TYPE);
                    routes.handle(request);
                })
                .invalidRequestHandler(unreadable)
                .listen(port, host)
                .recover(failure -> Future.failedFuture(new TarnException(
                        ErrorCode.UNAVAILABLE,
                        "Tarn cannot listen on %s:%d (%s). Free the port, or set %s."
                                .formatted(host, port, failure.getMessage(), setting),
                        failure)));
    }

    /** Whether the request has this bearer token. The time it takes says nothing about the token. */
    public static boolean bears(HttpServerRequest request, Secret token) {
        var header = request.getHeader(HttpHeaders.AUTHORIZATION);
        return header != null
                && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(
                        header.substring(BEARER.length()).strip().getBytes(UTF_8),
                        token.clearText().getBytes(UTF_8));
    }
}
