package io.tarn.catalog.rest;

import io.tarn.catalog.access.StorageAccess;
import io.tarn.catalog.access.Tokens;
import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Store;
import io.tarn.common.catalog.CatalogClients;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** The routes of the Iceberg REST catalog. */
public final class RestCatalog {
    static final int BODY_LIMIT_MIB = 16;
    private static final int LOGIN_LIMIT_BYTES = 8 << 10;

    private final Router router;
    private final Receipts receipts;
    private final StorageAccess storage;
    private final List<Endpoint> endpoints = new ArrayList<>();

    private RestCatalog(ServiceContext services, Receipts receipts) {
        this.receipts = receipts;
        router = Router.router(services.vertx());
        storage = new StorageAccess(services.settings().warehouse(), services.warehouse());
    }

    public static Router routes(ServiceContext services, Store store, Receipts receipts) {
        var catalog = new RestCatalog(services, receipts);
        catalog.routeAccess(new Login(new Tokens(services.settings(), new CatalogClients(services.database()))));
        catalog.routeTables(new TableCalls(store, catalog.storage), new EntryCalls(Kind.TABLE, store, receipts));
        catalog.routeViews(new ViewCalls(store), new EntryCalls(Kind.VIEW, store, receipts));
        catalog.routeNamespaces(new NamespaceCalls(store.namespaces(), receipts));
        return catalog.router;
    }

    private void routeAccess(Login login) {
        router.route().failureHandler(http -> RestErrors.reply(http, http.statusCode()));
        IntStream.of(400, 404, 405)
                .forEach(status -> router.errorHandler(status, http -> RestErrors.reply(http, status)));
        router.post("/v1/oauth/tokens")
                .handler(BodyHandler.create(false).setBodyLimit(LOGIN_LIMIT_BYTES))
                .handler(http -> answer(http, () -> login.issueToken(http)));
        router.route().handler(login::authenticate);
        router.route().handler(BodyHandler.create(false).setBodyLimit(BODY_LIMIT_MIB << 20));
        router.get("/v1/config").handler(http -> answer(http, this::config));
    }

    private void routeTables(TableCalls tables, EntryCalls entries) {
        serve(Endpoint.V1_LOAD_TABLE, tables::load);
        serveChange(Endpoint.V1_UPDATE_TABLE, tables::commit, tables::load);
        serve(Endpoint.V1_LIST_TABLES, entries::list);
        serveChange(Endpoint.V1_CREATE_TABLE, tables::create, tables::load);
        serveChange(Endpoint.V1_REGISTER_TABLE, tables::register, tables::load);
        serve(Endpoint.V1_TABLE_EXISTS, entries::exists);
        serve(Endpoint.V1_TABLE_CREDENTIALS, tables::credentials);
        serveChange(Endpoint.V1_DELETE_TABLE, entries::drop);
        serveChange(Endpoint.V1_RENAME_TABLE, entries::rename);
        serve(Endpoint.V1_REPORT_METRICS, tables::reportMetrics);
        serveChange(Endpoint.V1_COMMIT_TRANSACTION, tables::commitTransaction);
    }

    private void routeViews(ViewCalls views, EntryCalls entries) {
        serve(Endpoint.V1_LOAD_VIEW, views::load);
        serveChange(Endpoint.V1_UPDATE_VIEW, views::replace, views::load);
        serve(Endpoint.V1_LIST_VIEWS, entries::list);
        serveChange(Endpoint.V1_CREATE_VIEW, views::create, views::load);
        serveChange(Endpoint.V1_REGISTER_VIEW, views::register, views::load);
        serve(Endpoint.V1_VIEW_EXISTS, entries::exists);
        serveChange(Endpoint.V1_DELETE_VIEW, entries::drop);
        serveChange(Endpoint.V1_RENAME_VIEW, entries::rename);
    }

    private void routeNamespaces(NamespaceCalls namespaces) {
        serve(Endpoint.V1_LIST_NAMESPACES, namespaces::list);
        serveChange(Endpoint.V1_CREATE_NAMESPACE, namespaces::create);
        serve(Endpoint.V1_LOAD_NAMESPACE, namespaces::load);
        serve(Endpoint.V1_NAMESPACE_EXISTS, namespaces::exists);
        serveChange(Endpoint.V1_UPDATE_NAMESPACE, namespaces::update);
        serveChange(Endpoint.V1_DELETE_NAMESPACE, namespaces::drop);
    }

    private void serveChange(Endpoint endpoint, Function<RestCall, Reply> change) {
        serveChange(endpoint, change, _ -> Reply.EMPTY);
    }

    private void serveChange(Endpoint endpoint, Function<RestCall, Reply> change, Function<RestCall, Reply> replay) {
        serve(endpoint, call -> receipts.answer(call, change, replay));
    }

    private void serve(Endpoint endpoint, Function<RestCall, Reply> handler) {
        endpoints.add(endpoint);
        var path = endpoint.path()
                .replace("/{prefix}", "")
                .replace("{namespace}", ":namespace")
                .replaceAll("\\{(table|view)}", ":name");
        router.route(HttpMethod.valueOf(endpoint.httpMethod()), path)
                .handler(http -> answer(http, () -> handler.apply(new RestCall(http))));
    }

    private static void answer(RoutingContext http, Supplier<Reply> handler) {
        var eventLoop = http.vertx().getOrCreateContext();
        Blocking.supply(handler)
                .onComplete(reply -> eventLoop.runOnContext(_ -> {
                    if (reply.succeeded()) {
                        reply.result().sendTo(http.response());
                    } else {
                        http.fail(reply.cause());
                    }
                }));
    }

    private Reply config() {
        return Reply.of(ConfigResponse.builder()
                .withEndpoints(endpoints)
                .withDefaults(storage.address())
                .withDefault(OAuth2Properties.TOKEN_EXCHANGE_ENABLED, "false")
                .withIdempotencyKeyLifetime(Receipts.LIFETIME.toString())
                .build());
    }
}
