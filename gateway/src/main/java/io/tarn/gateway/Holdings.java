package io.tarn.gateway;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.job.HeldTable;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.query.MirrorEndpoints;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotSummary;

/** Finds the tables that a stream has written, and removes them. */
record Holdings(Bus bus) {
    /** In the lake and in other Iceberg catalogs. */
    List<HeldTable> inIceberg(String stream) {
        var outside = bus.call(OutsideEndpoints.HOLDINGS, stream).tables().stream()
                .map(table -> HeldTable.whole(requireNonNullElse(table.connection(), ConnectionSpec.LAKE), table));
        var own = bus.call(CatalogEndpoints.LOAD_STREAM, stream).tables().values().stream()
                .map(Holdings::describe);
        return Stream.concat(own, outside)
                .sorted(Comparator.comparing(HeldTable::table))
                .toList();
    }

    boolean hasMirrored(String stream) {
        return bus.call(CatalogEndpoints.LOAD_STREAM, stream).state().keySet().stream()
                .anyMatch(key -> key.startsWith(MirrorEndpoints.TABLE_STATE));
    }

    /** With the stream's position. */
    void purgeIceberg(String stream) {
        bus.call(OutsideEndpoints.PURGE_STREAM, stream);
        bus.call(CatalogEndpoints.PURGE_STREAM, stream);
    }

    private static HeldTable describe(CatalogEndpoints.StreamTable table) {
        var metadata = table.metadata();
        return HeldTable.whole(ConnectionSpec.LAKE, table.name())
                .sized(
                        SnapshotFacts.total(metadata, SnapshotSummary.TOTAL_RECORDS_PROP)
                                - SnapshotFacts.total(metadata, SnapshotSummary.TOTAL_POS_DELETES_PROP),
                        SnapshotFacts.total(metadata, SnapshotSummary.TOTAL_FILE_SIZE_PROP));
    }
}
