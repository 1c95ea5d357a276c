package io.tarn.gateway;

import io.tarn.common.bus.Bus;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;

/** Looks into the MySQL server behind a connection. */
final class MysqlRoutes implements ConnectionType {
    private final Bus bus;
    private final Definitions definitions;

    MysqlRoutes(ServiceContext services) {
        bus = services.bus();
        definitions = services.definitions();
    }

    @Override
    public void logIn(ConnectionSpec spec) {
        bus.call(SourceEndpoints.LOG_IN, (ConnectionSpec.Mysql) spec);
    }

    @Override
    public void register(Routes calls) {
        calls.post("/test", TEST)
                .returns(SourceEndpoints.Report.class, call -> bus.call(SourceEndpoints.TEST, mysql(call)));
        calls.get("/databases", DATABASES)
                .lists(String.class, call -> bus.call(SourceEndpoints.DATABASES, mysql(call)));
        calls.get("/databases/:database/tables", TABLES)
                .lists(
                        SourceEndpoints.Table.class,
                        call -> bus.call(
                                SourceEndpoints.TABLES,
                                new SourceEndpoints.Discover(mysql(call), call.path("database"))));
    }

    private ConnectionSpec.Mysql mysql(ApiCall call) {
        return definitions.connection(call.name(), ConnectionSpec.Mysql.class);
    }
}
