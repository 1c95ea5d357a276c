package io.tarn.writer.session;

import io.tarn.common.bus.Bus;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.load.StagedLoads;
import io.tarn.writer.maintenance.Maintenance;
import io.tarn.writer.storage.Storage;

/** All that a session works with. */
public record Surroundings(Bus bus, Warehouse warehouse, Storage storage, StagedLoads loads, Maintenance maintenance) {}
