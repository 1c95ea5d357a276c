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
        Gauge.builder("tarn.writer.buffered.bytes", budget::used)
                .description("Memory that rows take before they are written")
                .register(registry);
        var rows = counter("rows", "Rows taken").withRegistry(registry);
        var bytes = counter("written.bytes", "Bytes of the files written").withRegistry(registry);
        return new WriterMetrics(
                rows.withTag("kind", "change"),
                rows.withTag("kind", "load"),
                bytes.withTag("content", "data"),
                bytes.withTag("content", "deletes"),
                counter("spills", "Buffers written before their commit").register(registry),
                counter("index.builds", "Key indexes built from Parquet").register(registry),
                counter("compacted.rows", "Rows rewritten by compaction").register(registry),
                counter("expired.snapshots", "Snapshots expired").register(registry),
                counter("removed.orphans", "Orphan files deleted").register(registry),
                counter("maintenance.failures", "Maintenance that failed").register(registry),
                Timer.builder("tarn.writer.commit")
                        .description("Commits, with the writing of their files")
                        .register(registry),
                Timer.builder("tarn.writer.find")
                        .description("Look-ups of stored rows")
                        .register(registry));
    }

    private static Counter.Builder counter(String name, String description) {
        return Counter.builder("tarn.writer." + name).description(description);
    }
}
