package io.tarn.query.load.run;

import io.tarn.common.service.ServiceContext;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Connections;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.layer.Agreement;
import io.tarn.query.syntax.Guard;

/** What it takes to work on any load. */
public record Tools(
        ServiceContext services,
        Connections connections,
        ClickHouse own,
        Guard guard,
        Lake lake,
        Agreement agreement,
        LakeDatabase database) {}
