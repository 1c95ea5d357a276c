package io.tarn.catalog.rest;

import io.tarn.catalog.store.Commits;
import io.tarn.catalog.store.MetadataFiles;
import io.tarn.catalog.store.Namespaces;
import io.tarn.catalog.store.Tables;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** The routes of the Iceberg REST catalog, and who may use them. */
public final class RestCatalog {
    static final int BODY_LIMIT_MIB = 16;

    private final Settings settings;
    private final Secret readToken;
    private final Router router;
    private final List<Endpoint> endpoints = new ArrayList<>();

    private RestCatalog(ServiceContext context) {
        settings = context.settings();
        readToken = settings.catalogReadToken();
        router = Router.router(context.vertx());
    }

    public static Router routes(ServiceContext context, Tables tables, MetadataFiles files, Commits commits) {
        var namespaces = new Namespaces(context.database());
        return new RestCatalog(context)
                .route(
                        new NamespaceCalls(namespaces),
                        new TableCalls(
                                namespaces, tables, new EngineCommits(context, namespaces, tables, files, commits)));
    }

    private Router route(NamespaceCalls namespaces, TableCalls tables) {
        router.route().handler(this::authorize);
        router.route().handler(BodyHandler.create(false).setBodyLimit(BODY_LIMIT_MIB << 20));
        router.get("/v1/config").handler(http -> answer(http, _ -> config()));
        serve(Endpoint.V1_LIST_NAMESPACES, namespaces::list);
        serve(Endpoint.V1_CREATE_NAMESPACE, namespaces::create);
        serve(Endpoint.V1_LOAD_NAMESPACE, namespaces::load);
        serve(Endpoint.V1_NAMESPACE_EXISTS, namespaces::exists);
        serve(Endpoint.V1_UPDATE_NAMESPACE, namespaces::update);
        serve(Endpoint.V1_DELETE_NAMESPACE, namespaces::drop);
        serve(Endpoint.V1_LIST_TABLES, tables::list);
        serve(Endpoint.V1_CREATE_TABLE, tables::create);
        serve(Endpoint.V1_REGISTER_TABLE, tables::register);
        serve(Endpoint.V1_LOAD_TABLE, tables::load);
        serve(Endpoint.V1_TABLE_EXISTS, tables::exists);
        serve(Endpoint.V1_UPDATE_TABLE, tables::commit);
        serve(Endpoint.V1_DELETE_TABLE, tables::drop);
        serve(Endpoint.V1_RENAME_TABLE, tables::rename);
        serve(Endpoint.V1_REPORT_METRICS, tables::reportMetrics);
        serve(Endpoint.V1_COMMIT_TRANSACTION, tables::commitTransaction);
        router.route().failureHandler(http -> RestErrors.reply(http, http.statusCode()));
        IntStream.of(400, 404, 405)
                .forEach(status -> router.errorHandler(status, http -> RestErrors.reply(http, status)));
        return router;
    }

    private void serve(Endpoint endpoint, Function<RestCall, Object> handler) {
        endpoints.add(endpoint);
        var path = endpoint.path().replace("/{prefix}", "").replaceAll("\\{(\\w+)}", ":$1");
        router.route(HttpMethod.valueOf(endpoint.httpMethod()), path).handler(http -> answer(http, handler));
    }

    private static void answer(RoutingContext http, Function<RestCall, Object> handler) {
        Blocking.run(() -> {
                    var call = new RestCall(http);
                    call.reply(200, handler.apply(call));
                })
                .onFailure(failure -> http.fail(failure));
    }

    private void authorize(RoutingContext http) {
        var method = http.request().method();
        if (HttpPort.bears(http.request(), settings.token())) {
            http.next();
        } else if (!HttpPort.bears(http.request(), readToken)) {
            http.response().putHeader("WWW-Authenticate", "Bearer");
            http.fail(new TarnException(
                    ErrorCode.UNAUTHORIZED, "the token is missing or wrong. Send Tarn's token as a bearer token."));
        } else if (method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD)) {
            http.next();
        } else {
            http.fail(new TarnException(ErrorCode.FORBIDDEN, "this token may only read. Use the admin's token."));
        }
    }

    /** Tells clients how to reach the warehouse. They bring their own keys. */
    private ConfigResponse config() {
        var warehouse = settings.warehouse();
        var config = ConfigResponse.builder().withEndpoints(endpoints);
        if (warehouse.endpoint() != null) {
            config.withDefault("s3.endpoint", warehouse.endpoint().toString())
                    .withDefault("s3.path-style-access", "true");
        }
        var region = warehouse.region();
        if (region != null) {
            config.withDefault("s3.region", region).withDefault("client.region", region);
        }
        warehouse.encryptionProperties().forEach(config::withDefault);
        return config.build();
    }
}
