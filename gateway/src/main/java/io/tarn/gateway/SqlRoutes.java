package io.tarn.gateway;

import io.tarn.common.bus.Bus;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.openapi.Operation.Access;
import io.tarn.gateway.openapi.Operation.Form;

/** Runs read-only SQL. */
final class SqlRoutes {
    private final Bus bus;

    SqlRoutes(ServiceContext services) {
        bus = services.bus();
    }

    void register(Api api) {
        api.post("/sql", "Runs a read-only ClickHouse query. Lake tables are named namespace.table.")
                .access(Access.READ)
                .takes(SqlRequest.class)
                .answers(
                        Form.ANY_FORMAT,
                        QueryResult.Rows.class,
                        call -> new QueryResult(bus, call.body(SqlRequest.class)));
    }
}
