package io.tarn.writer.storage;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;

/** The writer's meters. No label names a table, so their number is fixed. */
public record WriterMetrics(
        Counter changes,
        Counter loadedRows,
        Counter dataBytes,
        Counter deleteBytes,
        Counter spills,
        Counter indexBuilds,
        Counter compactedRows,
        Counter expiredSnapshots,
        Counter orphans,
        Counter maintenanceFailures,
        Timer commits,
        Timer finds) {

    public static WriterMetrics register(MeterRegistry registry, MemoryBudget budget) {
        Gauge.builder("tarn.writer.buffered.bytes", budget::used).register(registry);
        return new WriterMetrics(
                registry.counter("tarn.writer.rows", "kind", "change"),
                registry.counter("tarn.writer.rows", "kind", "load"),
                registry.counter("tarn.writer.written.bytes", "content", "data"),
                registry.counter("tarn.writer.written.bytes", "content", "deletes"),
                registry.counter("tarn.writer.spills"),
                registry.counter("tarn.writer.index.builds"),
                registry.counter("tarn.writer.compacted.rows"),
                registry.counter("tarn.writer.expired.snapshots"),
                registry.counter("tarn.writer.removed.orphans"),
                registry.counter("tarn.writer.maintenance.failures"),
                registry.timer("tarn.writer.commit"),
                registry.timer("tarn.writer.find"));
    }
}
