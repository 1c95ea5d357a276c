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
import io.tarn.gateway.openapi.Operation;
import io.tarn.gateway.openapi.Operation.Access;
import io.tarn.gateway.openapi.Operation.Form;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The routes under {@code /api/v1}. Each handler runs on a virtual thread, so it may wait. What it returns is sent as
 * JSON; {@link Nothing} gives 204, and a {@link TarnException} a problem document.
 */
final class Api implements Routes {
    static final int BODY_LIMIT_MIB = 4;
    private static final int OPEN_LIMIT_BYTES = 8 << 10;
    /** Their place in the router, ahead of the check of the caller. */
    private static final int OPEN_ROUTES = -1_000;

    static final String ROOT = "/api/v1";
    private static final Logger LOG = LoggerFactory.getLogger(Api.class);

    private final Router router;
    private final Door door;
    private final Audit audit;
    private final List<Operation> operations = new ArrayList<>();

    Api(ServiceContext services, Door door) {
        this.door = door;
        audit = new Audit(services.database());
        router = Router.router(services.vertx());
        serve(new Probes(services, () -> true));
        router.route(ROOT + "/*").order(OPEN_ROUTES).handler(Api::keepPrivate);
        router.route(ROOT + "/*").handler(this::authenticate);
        router.route(ROOT + "/*").handler(BodyHandler.create(false).setBodyLimit(BODY_LIMIT_MIB << 20));
        router.route().failureHandler(http -> Problems.reply(http, http.statusCode()));
        IntStream.of(400, 404, 405)
                .forEach(status -> router.errorHandler(status, http -> Problems.reply(http, status)));
    }

    @Override
    public Registration route(HttpMethod method, String path, String summary) {
        return new Registration(method, ROOT + path, summary, this::serve);
    }

    void serve(Operation operation, Function<ApiCall, Object> handler) {
        operations.add(operation);
        Function<ApiCall, Object> checked = call -> handler.apply(call.checked());
        Function<ApiCall, Object> guarded = switch (operation.access()) {
            case OPEN, READ -> checked;
            case ADMIN_READ -> call -> checked.apply(byAdmin(call));
            case CHANGE -> call -> audited(call, () -> checked.apply(byAdmin(call)));
        };
        var route = router.route(operation.method(), operation.path());
        if (operation.access() == Access.OPEN) {
            route.order(OPEN_ROUTES + operations.size())
                    .handler(BodyHandler.create(false).setBodyLimit(OPEN_LIMIT_BYTES));
        }
        route.handler(http -> Blocking.run(() -> reply(http, guarded.apply(new ApiCall(http, operation))))
                .onFailure(http::fail));
    }

    private void serve(Probes probes) {
        for (var path : Probes.PATHS) {
            router.get(path).handler(http -> probes.handle(http.request()));
            var summary = switch (path) {
                case "/metrics" -> "Gives Prometheus metrics.";
                case "/health/live" -> "Answers while the process lives.";
                case "/health/ready" -> "Answers 200 while the process can work, else 503.";
                default -> "Answers 200 once the process can serve.";
            };
            var reply = path.equals("/metrics")
                    ? new Operation.Reply(Form.TEXT, String.class)
                    : new Operation.Reply(Form.ONE, Probes.Health.class);
            operations.add(new Operation(HttpMethod.GET, path, summary, Access.OPEN, List.of(), null, List.of(reply)));
        }
    }

    List<Operation> operations() {
        return operations;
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
