package io.tarn.query.refresh;

import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.gold.GoldTable;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.lake.Holds;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.layer.Agreement;
import io.tarn.query.layer.ChangedRows;
import io.tarn.query.layer.DirectRead;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Target;
import io.tarn.query.silver.SilverTable;
import java.util.stream.Stream;

/** What it takes to work on any layer. */
public record Workshop(
        ServiceContext services,
        ClickHouse clickHouse,
        Functions functions,
        LakeDatabase database,
        Lake lake,
        GoldTables goldTables) {
    Layer parse(String name, LayerSpec spec) {
        return Layer.of(name, spec, functions);
    }

    Inputs inputs(Layer layer) {
        return new Inputs(
                layer, lake, new Agreement(lake, services), new ChangedRows(services.bus(), lake), goldTables::mark);
    }

    Holds holds(String layer) {
        return new Holds(services.database(), Layer.stream(layer));
    }

    /** What a silver layer's unfinished rebuild has written. */
    void dropStagedLoads(String layer) {
        var stream = Layer.stream(layer);
        services.bus()
                .call(
                        WriterEndpoints.DROP_LOADS,
                        new WriterEndpoints.Open(stream, services.cluster().claim(LayerEndpoints.unit(layer))));
    }

    /** The tables that were built under this layer's name, as silver or as gold. */
    Stream<TableName> tablesOf(String layer) {
        return Stream.concat(goldTables.allOf(layer).stream(), silverTablesOf(layer));
    }

    private Stream<TableName> silverTablesOf(String layer) {
        return services.bus().call(CatalogEndpoints.LOAD_STREAM, Layer.stream(layer)).tables().values().stream()
                .map(CatalogEndpoints.StreamTable::name);
    }

    /** What the layer built while it was of the other kind. */
    void dropFormerTable(Layer layer) {
        switch (layer.spec().kind()) {
            case SILVER -> goldTables.dropWithCopies(layer.name());
            case GOLD -> {
                if (silverTablesOf(layer.name()).findAny().isPresent()) {
                    dropSilverTable(layer.name());
                }
            }
        }
    }

    void dropSilverTable(String layer) {
        dropStagedLoads(layer);
        services.bus().call(CatalogEndpoints.PURGE_STREAM, Layer.stream(layer));
    }

    Target target(Layer layer) {
        return switch (layer.spec().kind()) {
            case SILVER -> new SilverTable(layer, services, clickHouse, functions, goldTables);
            case GOLD ->
                new GoldTable(
                        layer,
                        services,
                        clickHouse,
                        goldTables,
                        lake,
                        new DirectRead(services.bus(), lake, clickHouse));
        };
    }
}
