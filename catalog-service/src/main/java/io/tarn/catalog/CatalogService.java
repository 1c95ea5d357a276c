package io.tarn.catalog;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Timer;
import io.tarn.catalog.outside.OtherCatalogs;
import io.tarn.catalog.rest.Receipts;
import io.tarn.catalog.rest.RestCatalog;
import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.LakeMetrics;
import io.tarn.catalog.store.Page;
import io.tarn.catalog.store.Store;
import io.tarn.catalog.stream.Pins;
import io.tarn.catalog.stream.Streams;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tarn's Iceberg catalog: on the bus for its own services, and over REST for every engine. */
public final class CatalogService extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogService.class);
    private static final Duration SWEEP = Duration.ofMinutes(10);

    private final ServiceContext services;
    private @Nullable Future<HttpServer> listening;

    public CatalogService(ServiceContext services) {
        this.services = services;
    }

    @Override
    public Future<?> start() {
        var database = services.database();
        var store = Store.of(services);
        var streams = new Streams(database, services.leases(), store);
        var receipts = new Receipts(database);
        vertx.setPeriodic(
                SWEEP.toMillis(),
                _ -> Blocking.run(receipts::forgetOld)
                        .onFailure(failure ->
                                LOG.warn("Old idempotency keys were not removed: {}", failure.getMessage())));
        var commitTime = Timer.builder("tarn.catalog.commit")
                .description("Commits of jobs and layers")
                .register(services.metrics());
        LakeMetrics.register(services, store.files());

        var bus = services.bus();
        bus.serveBlocking(CatalogEndpoints.LOAD_STREAM, streams::load);
        bus.serveBlocking(
                CatalogEndpoints.COMMIT, commit -> requireNonNull(commitTime.record(() -> streams.commit(commit))));
        bus.serveBlocking(CatalogEndpoints.MAINTAIN, streams::maintain);
        bus.serveBlocking(CatalogEndpoints.PURGE_STREAM, streams::purge);
        bus.serveBlocking(CatalogEndpoints.PIN, new Pins(database, store)::pin);
        bus.serveBlocking(
                CatalogEndpoints.LIST_TABLES,
                namespace -> store.entries().list(Kind.TABLE, store.namespaces().named(namespace), Page.ALL));
        bus.serveBlocking(CatalogEndpoints.ALL_TABLES, _ -> store.entries().allTables());
        listening = HttpPort.listen(
                services,
                services.settings().catalogPort(),
                "TARN_CATALOG_PORT",
                OtherCatalogs.serve(services, streams, RestCatalog.routes(services, store, receipts)),
                HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER);
        return listening;
    }

    @Override
    public Future<?> stop() {
        return HttpPort.drain(listening);
    }
}
