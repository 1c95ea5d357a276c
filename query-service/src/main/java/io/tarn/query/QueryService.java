package io.tarn.query;

import io.tarn.common.definition.Secret;
import io.tarn.common.query.SqlEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.sql.Queries;
import io.tarn.query.sql.RunningQueries;
import io.tarn.query.sql.SystemTables;
import io.tarn.query.syntax.Guard;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** All that touches ClickHouse: SQL and layers. */
public final class QueryService extends VerticleBase {
    private final ServiceContext services;

    public QueryService(ServiceContext services) {
        this.services = services;
    }

    @Override
    public Future<?> start() {
        var settings = services.settings();
        var bus = services.bus();
        var clickHouse = new ClickHouse(settings.clickhouse(), secrets(settings));
        var database = new LakeDatabase(clickHouse, settings);
        var lake = new Lake(bus, services.warehouse().io());
        var guard = new Guard(new Functions(clickHouse));
        var queries = new RunningQueries(
                new Queries(clickHouse, database, lake, new SystemTables(services, lake), guard), services.metrics());
        bus.serve(SqlEndpoints.OPEN, queries::open);
        bus.serveBlocking(SqlEndpoints.NEXT, queries::next);
        bus.serve(SqlEndpoints.CANCEL, queries::cancel);
        return Future.succeededFuture();
    }

    private static List<Secret> secrets(Settings settings) {
        return Stream.of(settings.catalogReadToken(), settings.warehouse().secretKey())
                .filter(Objects::nonNull)
                .toList();
    }
}
