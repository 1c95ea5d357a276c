package io.tarn.gateway;

import io.tarn.common.bus.Bus;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.http.HttpMethod;

/** Runs read-only SQL. */
final class SqlRoutes {
    private final Bus bus;

    SqlRoutes(ServiceContext services) {
        bus = services.bus();
    }

    void register(Api api) {
        api.route(HttpMethod.POST, "/sql", Api.Access.READ, call -> new QueryResult(bus, call.body(SqlRequest.class)));
    }
}
