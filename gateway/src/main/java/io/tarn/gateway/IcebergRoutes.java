package io.tarn.gateway;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import java.util.List;

/** Looks into the catalog behind an {@code iceberg} connection. */
record IcebergRoutes(Bus bus, Definitions definitions) implements ConnectionType {
    record Table(String name) {}

    @Override
    public void logIn(ConnectionSpec spec) {
        bus.call(OutsideEndpoints.LOG_IN, definitions.seal(spec));
    }

    @Override
    public void register(Routes calls) {
        calls.post("/test", TEST)
                .returns(
                        OutsideEndpoints.Abilities.class,
                        call -> isLake(call)
                                ? new OutsideEndpoints.Abilities(true, true)
                                : bus.call(OutsideEndpoints.TEST, call.name()));
        calls.get("/databases", DATABASES).lists(String.class, this::namespaces);
        calls.get("/databases/:database/tables", TABLES)
                .lists(
                        Table.class,
                        call -> tables(call).stream().map(Table::new).toList());
    }

    private List<String> namespaces(ApiCall call) {
        return isLake(call)
                ? bus.call(CatalogEndpoints.ALL_TABLES, Nothing.NOTHING).stream()
                        .map(TableName::namespace)
                        .distinct()
                        .sorted()
                        .toList()
                : bus.call(OutsideEndpoints.NAMESPACES, call.name());
    }

    private List<String> tables(ApiCall call) {
        var namespace = call.path("database");
        return isLake(call)
                ? bus.call(CatalogEndpoints.LIST_TABLES, namespace).stream()
                        .map(CatalogEndpoints.ListedTable::name)
                        .toList()
                : bus.call(OutsideEndpoints.TABLES, new OutsideEndpoints.Listing(call.name(), namespace)).stream()
                        .map(TableName::table)
                        .toList();
    }

    private static boolean isLake(ApiCall call) {
        return call.name().equals(ConnectionSpec.LAKE);
    }
}
