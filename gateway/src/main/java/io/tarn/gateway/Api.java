package io.tarn.gateway;

import io.tarn.common.bus.Nothing;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.Probes;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.access.Audit;
import io.tarn.gateway.access.Door;
import io.tarn.gateway.access.Role;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes under {@code /api/v1}. Each handler runs on a virtual thread, so it may wait. What it returns is sent as
 * JSON; {@link Nothing} gives 204, and a {@link TarnException} a problem document.
 *
 * <p>Unless a route names its {@link Access}, viewers may GET, and all else takes an admin and is audited.
 */
final class Api {
    static final int BODY_LIMIT_MIB = 4;
    private static final int LOGIN_LIMIT_BYTES = 8 << 10;
    private static final String ROOT = "/api/v1";
    private static final Logger LOG = LoggerFactory.getLogger(Api.class);

    private final Router router;
    private final Door door;
    private final Audit audit;

    enum Access {
        /** Changes nothing, so viewers may. */
        READ,
        /** Changes nothing, but is for admins only. */
        ADMIN_READ,
        /** For admins only, and audited. */
        CHANGE
    }

    /** @param login the only handler that needs no caller */
    Api(ServiceContext services, Door door, Function<ApiCall, Object> login) {
        this.door = door;
        audit = new Audit(services.database());
        router = Router.router(services.vertx());
        var probes = new Probes(services, () -> true);
        Probes.PATHS.forEach(path -> router.get(path).handler(http -> probes.handle(http.request())));
        router.route(ROOT + "/*").handler(Api::keepPrivate);
        router.post(ROOT + "/login")
                .handler(BodyHandler.create(false).setBodyLimit(LOGIN_LIMIT_BYTES))
                .handler(http -> answer(http, login));
        router.route(ROOT + "/*").handler(this::authenticate);
        router.route(ROOT + "/*").handler(BodyHandler.create(false).setBodyLimit(BODY_LIMIT_MIB << 20));
        router.route().failureHandler(http -> Problems.reply(http, http.statusCode()));
        IntStream.of(400, 404, 405)
                .forEach(status -> router.errorHandler(status, http -> Problems.reply(http, status)));
    }

    void get(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.GET, path, Access.READ, handler);
    }

    void put(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.PUT, path, Access.CHANGE, handler);
    }

    void post(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.POST, path, Access.CHANGE, handler);
    }

    void delete(String path, Function<ApiCall, Object> handler) {
        route(HttpMethod.DELETE, path, Access.CHANGE, handler);
    }

    void route(HttpMethod method, String path, Access access, Function<ApiCall, Object> handler) {
        Function<ApiCall, Object> guarded = switch (access) {
            case READ -> handler;
            case ADMIN_READ -> call -> handler.apply(byAdmin(call));
            case CHANGE -> call -> audited(call, () -> handler.apply(byAdmin(call)));
        };
        router.route(method, ROOT + path).handler(http -> answer(http, guarded));
    }

    Router router() {
        return router;
    }

    private static ApiCall byAdmin(ApiCall call) {
        if (call.caller().role() != Role.ADMIN) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "'%s' is a viewer, and this takes an admin. Ask one."
                            .formatted(call.caller().name()));
        }
        return call;
    }

    private Object audited(ApiCall call, Supplier<Object> change) {
        var request = call.request();
        long entry = audit.begin(call.caller().label(), door.address(request), request.method() + " " + request.uri());
        int status = 500;
        try {
            var reply = change.get();
            status = reply == Nothing.NOTHING ? 204 : 200;
            return reply;
        } catch (RuntimeException failure) {
            status = TarnException.from(failure).code().httpStatus();
            throw failure;
        } finally {
            try {
                audit.end(entry, call.understoodBody(), status);
            } catch (RuntimeException unrecorded) {
                LOG.warn("Entry {} of the audit lacks its outcome: {}", entry, unrecorded.getMessage());
            }
        }
    }

    private static void answer(RoutingContext http, Function<ApiCall, Object> handler) {
        Blocking.run(() -> reply(http, handler.apply(new ApiCall(http)))).onFailure(http::fail);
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

    private static void keepPrivate(RoutingContext http) {
        http.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store").putHeader("X-Content-Type-Options", "nosniff");
        http.next();
    }

    /** The body waits meanwhile, so that nobody unknown makes Tarn hold one. */
    private void authenticate(RoutingContext http) {
        var identified = door.identify(http.request());
        var context = http.vertx().getOrCreateContext();
        http.request().pause();
        identified.onComplete(outcome -> context.runOnContext(_ -> {
            if (outcome.succeeded()) {
                http.put(ApiCall.CALLER, outcome.result()).next();
            } else {
                http.fail(outcome.cause());
            }
            http.request().resume();
        }));
    }
}
