package io.tarn.catalog.store;

import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Where a name is to point after a commit.
 *
 * @param baseLocation of the metadata file that must still be current; null for a new table or view
 * @param streamTable the table's number, in a stream's commit
 */
public record Pointer(
        Kind kind,
        TableIdentifier name,
        @Nullable String baseLocation,
        String location,
        String metadataLocation,
        @Nullable Integer streamTable) {
    boolean isNew() {
        return baseLocation == null;
    }

    boolean hasNewFile() {
        return !metadataLocation.equals(baseLocation);
    }
}
