package io.tarn.query;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.SqlEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.Route;
import io.tarn.query.clickhouse.Browser;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Connections;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.lake.OutsideReads;
import io.tarn.query.lake.Views;
import io.tarn.query.layer.Agreement;
import io.tarn.query.load.Loads;
import io.tarn.query.load.run.Tools;
import io.tarn.query.mirror.Mirrors;
import io.tarn.query.refresh.Layers;
import io.tarn.query.refresh.Workshop;
import io.tarn.query.sql.Queries;
import io.tarn.query.sql.RunningQueries;
import io.tarn.query.sql.SystemTables;
import io.tarn.query.syntax.Guard;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.ArrayList;
import java.util.List;

/** All that touches ClickHouse: SQL, layers, and the views for BI tools. */
public final class QueryService extends VerticleBase {

    private final Bus bus;
    private final RunningQueries queries;
    private final Layers layers;
    private final Views views;
    private final Browser browser;
    private final Mirrors mirrors;
    private final Loads loads;
    private final Cluster cluster;
    private final List<Cluster.Shift> shifts = new ArrayList<>();

    public QueryService(ServiceContext services) {
        var settings = services.settings();
        bus = services.bus();
        cluster = services.cluster();
        var clickHouse = new ClickHouse(settings.clickhouse());
        var functions = new Functions(clickHouse);
        var database = new LakeDatabase(clickHouse, settings, services.warehouse());
        var lake = new Lake(
                bus,
                services.warehouse().io(),
                new OutsideReads(new OutsideCatalogs(services.definitions()), database, settings.token()));
        var goldTables = new GoldTables(clickHouse);
        var systemTables = new SystemTables(services, lake, goldTables);
        queries = new RunningQueries(
                new Queries(
                        clickHouse, database, lake, new Agreement(lake, services), systemTables, new Guard(functions)),
                services.database(),
                services.metrics());
        layers = new Layers(new Workshop(services, clickHouse, functions, database, lake, goldTables));
        var connections = new Connections(services, clickHouse);
        browser = new Browser(connections);
        mirrors = new Mirrors(services, connections, new Guard(functions));
        loads = new Loads(new Tools(
                services,
                connections,
                clickHouse,
                new Guard(functions),
                lake,
                new Agreement(lake, services),
                database));
        views = new Views(clickHouse, database, lake);
    }

    @Override
    public Future<?> start() {
        bus.serve(SqlEndpoints.OPEN, queries::open);
        bus.serveBlocking(SqlEndpoints.NEXT, queries::next);
        bus.serve(SqlEndpoints.CANCEL, queries::cancel);
        bus.serveBlocking(LayerEndpoints.CHECK, layers::check);
        bus.serveBlocking(LayerEndpoints.READERS, layers::readers);
        bus.serveBlocking(LayerEndpoints.RECONCILE, layers::reconcile);
        bus.serveBlocking(LayerEndpoints.GOLD_TABLES, layers::goldTables);
        bus.serveBlocking(LayerEndpoints.DROP_TABLE, layers::dropTable);
        bus.serveBlocking(LayerEndpoints.STATUS, layers::status);
        bus.serveBlocking(LayerEndpoints.REFRESHES, layers::history);
        bus.serveBlocking(LayerEndpoints.REFRESH, layers::refresh);
        bus.serveBlocking(LayerEndpoints.ROLLUP, layers::rollup);
        bus.serveBlocking(LayerEndpoints.QUESTIONS, layers::questions);
        bus.subscribe(CatalogEndpoints.CHANGED, layers::noteChanged);
        bus.subscribe(CatalogEndpoints.CHANGED, views::noteChanged);
        browser.serve(bus);
        mirrors.serve();
        loads.serve();
        layers.listen();
        shifts.add(cluster.work(LayerEndpoints.KIND, layers));
        shifts.add(cluster.work(Route.MIRROR.service(), mirrors));
        shifts.add(cluster.work("views", views));
        return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
        return Future.join(
                loads.end(), Future.join(shifts.stream().map(Cluster.Shift::end).toList()));
    }
}
