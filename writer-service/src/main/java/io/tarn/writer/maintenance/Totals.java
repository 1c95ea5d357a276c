package io.tarn.writer.maintenance;

import org.apache.iceberg.TableMetadata;

/** The counts in the summary of a table's current snapshot. */
public final class Totals {
    private Totals() {}

    /** 0 if there is no snapshot, or its engine did not count. */
    public static long of(TableMetadata table, String name) {
        var snapshot = table.currentSnapshot();
        return snapshot == null || snapshot.summary() == null
                ? 0
                : Long.parseLong(snapshot.summary().getOrDefault(name, "0"));
    }
}
