package io.tarn.bench;

import java.util.List;
import java.util.Locale;

/** One timed phase of one system, whose result was checked. */
record Measurement(
        Workload workload, Workload.Phase phase, String system, long rows, double seconds, double cpuSeconds) {
    static final String TARN = "tarn";

    double rowsPerSecond() {
        return rows / seconds;
    }

    List<String> cells() {
        return List.of(
                workload.toString(),
                phase.name().toLowerCase(Locale.ROOT),
                system,
                String.format(Locale.ROOT, "%,d", rows),
                String.format(Locale.ROOT, "%.2f", seconds),
                String.format(Locale.ROOT, "%,.0f", rowsPerSecond()),
                String.format(Locale.ROOT, "%.1f", cpuSeconds));
    }
}
