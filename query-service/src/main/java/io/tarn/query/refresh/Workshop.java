package io.tarn.query.refresh;

import io.tarn.common.definition.LayerSpec;
import io.tarn.common.service.ServiceContext;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.gold.GoldTable;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.lake.Holds;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.layer.ChangedRows;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Target;
import io.tarn.query.silver.SilverTable;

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
        return new Inputs(layer, lake, new ChangedRows(services.bus(), lake), goldTables::mark);
    }

    Holds holds(String layer) {
        return new Holds(services.database(), "layer/" + layer);
    }

    Target target(Layer layer) {
        return switch (layer.spec().kind()) {
            case SILVER -> new SilverTable(layer, services, clickHouse, functions, goldTables);
            case GOLD -> new GoldTable(layer, clickHouse, goldTables, lake);
        };
    }
}
