package io.tarn.gateway;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Failures as RFC 9457 problem documents. */
final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

    record Problem(String type, String title, int status, String detail, String code) {}

    private Problems() {}

    /** @param status what the router made of the failure: 500 for all that a handler threw */
    static void reply(RoutingContext http, int status) {
        var request = http.request().method() + " " + http.request().path();
        var problem = switch (status) {
            case 404 ->
                new TarnException(
                        ErrorCode.NOT_FOUND, "%s is not a call of this API. /api/docs lists them.".formatted(request));
            case 405 ->
                new TarnException(
                        ErrorCode.METHOD_NOT_ALLOWED,
                        "%s is not a call of this API. Use another method.".formatted(request));
            case 413 ->
                new TarnException(
                        ErrorCode.TOO_LARGE,
                        "the body is too large. Send less: no call takes over %d MiB.".formatted(Api.BODY_LIMIT_MIB));
            case 500 -> TarnException.from(http.failure());
            default -> malformed();
        };
        if (problem.code() == ErrorCode.INTERNAL) {
            LOG.error("{} failed", request, problem);
        }
        if (!http.response().ended()) {
            send(http.response(), problem);
        }
    }

    static void unreadable(HttpServerRequest request) {
        send(request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE), malformed());
        request.connection().close();
    }

    private static TarnException malformed() {
        return TarnException.invalid(
                "the request is not well-formed HTTP, or its URL or headers are too long. Check them.");
    }

    static Problem document(TarnException problem) {
        int status = problem.code().httpStatus();
        return new Problem(
                "about:blank",
                HttpResponseStatus.valueOf(status).reasonPhrase(),
                status,
                problem.detail(),
                problem.code().name());
    }

    private static void send(HttpServerResponse response, TarnException problem) {
        if (problem.code() == ErrorCode.UNAUTHORIZED) {
            response.putHeader("WWW-Authenticate", "Bearer");
        }
        response.setStatusCode(problem.code().httpStatus())
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/problem+json")
                .end(Json.write(document(problem)));
    }
}
