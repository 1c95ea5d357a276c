package io.tarn.gateway;

import com.fasterxml.jackson.databind.util.RawValue;
import io.tarn.common.bus.Bus;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.Fields;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.json.Required;
import io.tarn.common.query.ClickHouseEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.gateway.openapi.Operation.Form;
import io.tarn.gateway.openapi.Parameter;
import org.jspecify.annotations.Nullable;

/** Looks into the ClickHouse server behind a connection. */
final class ClickHouseRoutes implements ConnectionType {
    private static final int USUAL_ROWS = 10;
    private static final int MOST_ROWS = 1_000;

    private final Bus bus;
    private final Definitions definitions;

    record NewDatabase(@Required String name, @Nullable String onCluster) {
        NewDatabase {
            Fields.required("name", name);
        }
    }

    ClickHouseRoutes(ServiceContext services) {
        bus = services.bus();
        definitions = services.definitions();
    }

    @Override
    public void logIn(ConnectionSpec spec) {
        bus.call(ClickHouseEndpoints.LOG_IN, definitions.seal(spec));
    }

    @Override
    public void register(Routes calls) {
        calls.post("/test", TEST)
                .returns(SourceEndpoints.Report.class, call -> bus.call(ClickHouseEndpoints.TEST, call.name()));
        calls.get("/databases", DATABASES)
                .lists(String.class, call -> bus.call(ClickHouseEndpoints.DATABASES, call.name()));
        calls.post("/databases", "Makes a database in ClickHouse.")
                .takes(NewDatabase.class)
                .does(call -> {
                    var wanted = call.body(NewDatabase.class);
                    bus.call(
                            ClickHouseEndpoints.CREATE_DATABASE,
                            new ClickHouseEndpoints.NewDatabase(call.name(), wanted.name(), wanted.onCluster()));
                });
        calls.get("/databases/:database/tables", TABLES)
                .lists(
                        ClickHouseEndpoints.Table.class,
                        call -> bus.call(
                                ClickHouseEndpoints.TABLES,
                                new ClickHouseEndpoints.InDatabase(call.name(), call.path("database"))));
        calls.get("/databases/:database/tables/:table", "Shows a ClickHouse table.")
                .returns(
                        ClickHouseEndpoints.Table.class,
                        call -> bus.call(
                                ClickHouseEndpoints.DESCRIBE,
                                new ClickHouseEndpoints.InTable(call.name(), table(call))));
        calls.get("/databases/:database/tables/:table/rows", "Gives the first rows of a ClickHouse table.")
                .with(Parameter.number(
                        "limit", "How many: %d by default, and at most %d.".formatted(USUAL_ROWS, MOST_ROWS)))
                .answers(Form.ONE, QueryResult.Rows.class, this::sample);
    }

    private Object sample(ApiCall call) {
        int limit = call.limit(MOST_ROWS, USUAL_ROWS);
        return new RawValue(
                bus.call(ClickHouseEndpoints.SAMPLE, new ClickHouseEndpoints.Sample(call.name(), table(call), limit)));
    }

    private static TableName table(ApiCall call) {
        return new TableName(call.path("database"), call.path("table"));
    }
}
