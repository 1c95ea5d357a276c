package io.tarn.query.lake;

import static java.util.Objects.requireNonNull;

import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.stream.TableName;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** @param snapshot null if the table has none */
public record Version(
        TableName name, TableMetadata metadata, @Nullable Snapshot snapshot) {
    static Version of(TableName name, PinnedTable pinned) {
        var id = pinned.snapshotId();
        return new Version(
                name, pinned.metadata(), id == null ? null : pinned.metadata().snapshot(id));
    }

    public Version at(Snapshot other) {
        return new Version(name, metadata, other);
    }

    /** Other engines change a table's columns without making a snapshot. */
    public Schema schema() {
        return snapshot == null
                        || snapshot.schemaId() == null
                        || (name.connection() != null && snapshot.equals(metadata.currentSnapshot()))
                ? metadata.schema()
                : requireNonNull(metadata.schemasById().get(snapshot.schemaId()));
    }
}
