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
    boolean keepsItsFile() {
        return baseLocation != null && baseLocation.equals(metadata.metadataFileLocation());
    }

    Pointer pointerTo(TableFile file) {
        return new Pointer(
                Kind.TABLE,
                name,
                baseLocation,
                metadata.location(),
                file.metadata().metadataFileLocation(),
                streamTable);
    }
}
