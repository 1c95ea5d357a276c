package io.tarn.catalog.store;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in a commit.
 *
 * @param name after the commit
 * @param baseLocation of the metadata file that must still be current; null for a new table
 * @param streamTable the table's number, in a stream's commit
 */
public record TableChange(
        TableIdentifier name,
        @Nullable String baseLocation,
        TableMetadata metadata,
        @Nullable Integer streamTable) {
    boolean isNew() {
        return baseLocation == null;
    }

    boolean keepsItsFile() {
        return baseLocation != null && baseLocation.equals(metadata.metadataFileLocation());
    }

    TableChange with(TableMetadata written) {
        return new TableChange(name, baseLocation, written, streamTable);
    }
}
