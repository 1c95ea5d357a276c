package io.tarn.gateway;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The routes under {@code /api/v1}, behind the token. Each handler runs on a virtual thread, so it may wait. What it
 * returns is sent as JSON; {@link Nothing} gives 204, and a {@link TarnException} a problem document.
 */
final class Api {
    static final int BODY_LIMIT_MIB = 4;
    private static final String ROOT = "/api/v1";

    private final Router router;

    Api(ServiceContext services) {
        router = Router.router(services.vertx());
        router.get("/health")
                .handler(http -> http.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                        .end("{\"status\":\"up\"}"));
        router.get("/metrics")
                .handler(http -> Blocking.supply(services.metrics()::scrape)
                        .onSuccess(text -> http.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
                                .end(text))
                        .onFailure(http::fail));
        router.route(ROOT + "/*")
                .handler(http -> authorize(http, services.settings().token()));
        router.route(ROOT + "/*").handler(BodyHandler.create(false).setBodyLimit(BODY_LIMIT_MIB << 20));
        router.route().failureHandler(http -> Problems.reply(http, http.statusCode()));
        IntStream.of(400, 404, 405)
                .forEach(status -> router.errorHandler(status, http -> Problems.reply(http, status)));
    }

    void get(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.GET, path, handler);
    }

    void put(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.PUT, path, handler);
    }

    void post(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.POST, path, handler);
    }

    void delete(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.DELETE, path, handler);
    }

    Router router() {
        return router;
    }

    private void route(HttpMethod method, String path, Function<ApiCall, Object> handler) {
        router.route(method, ROOT + path)
                .handler(http -> Blocking.run(() -> reply(http, handler.apply(new ApiCall(http))))
                        .onFailure(http::fail));
    }

    private static void reply(RoutingContext http, Object body) {
        if (body == Nothing.NOTHING) {
            http.response().setStatusCode(204).end();
        } else if (body instanceof QueryResult result) {
            result.sendTo(http.response());
        } else {
            http.response()
                    .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                    .end(Json.write(body));
        }
    }

    private static void authorize(RoutingContext http, Secret token) {
        if (HttpPort.bears(http.request(), token)) {
            http.next();
        } else {
            http.response().putHeader("WWW-Authenticate", "Bearer");
            http.fail(new TarnException(
                    ErrorCode.UNAUTHORIZED,
                    "the token is missing or wrong. Send the header 'Authorization: Bearer' with Tarn's token."));
        }
    }
}
