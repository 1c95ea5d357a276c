package io.tarn.catalog.outside;

import static java.util.Objects.requireNonNullElse;

import io.tarn.catalog.stream.Streams;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;

/** The part of catalog-service that deals with {@code iceberg} connections. */
public final class OtherCatalogs {
    private OtherCatalogs() {}

    /** @return the routes of the catalog's port: the files of outside tables, and else those given */
    public static Handler<HttpServerRequest> serve(
            ServiceContext services, Streams lakeStreams, Handler<HttpServerRequest> routes) {
        var catalogs = new OutsideCatalogs(services.definitions());
        var ledger = new Ledger(services.database());
        var lookups = new Lookups(catalogs, services.definitions());
        var streams = new OutsideStreams(services, catalogs, ledger, lakeStreams);
        var bus = services.bus();
        bus.serveBlocking(OutsideEndpoints.LOG_IN, lookups::logIn);
        bus.serveBlocking(OutsideEndpoints.TEST, lookups::test);
        bus.serveBlocking(
                OutsideEndpoints.NAMESPACES,
                connection -> catalogs.get(connection).namespaces());
        bus.serveBlocking(OutsideEndpoints.TABLES, lookups::tables);
        bus.serveBlocking(OutsideEndpoints.PIN, new OutsidePins(catalogs, ledger)::pin);
        bus.serveBlocking(OutsideEndpoints.CHECK_DESTINATION, streams::check);
        bus.serveBlocking(OutsideEndpoints.HOLDINGS, streams::holdings);
        bus.serveBlocking(OutsideEndpoints.LOAD_STREAM, streams::load);
        bus.serveBlocking(OutsideEndpoints.COMMIT, streams::commit);
        bus.serveBlocking(OutsideEndpoints.MAINTAIN, streams::maintain);
        bus.serveBlocking(OutsideEndpoints.PURGE_STREAM, streams::purge);
        var files = new FileServer(catalogs, services);
        return request -> {
            if (requireNonNullElse(request.path(), "").startsWith(FileGrant.PATH)) {
                files.handle(request);
            } else {
                routes.handle(request);
            }
        };
    }
}
