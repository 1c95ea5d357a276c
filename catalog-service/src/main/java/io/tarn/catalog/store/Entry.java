package io.tarn.catalog.store;

import io.vertx.sqlclient.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What PostgreSQL holds of a table or view. Its folders are known only from here, never from its metadata file, which
 * a client with keys to the folder can change.
 *
 * @param formerLocations the oldest first
 * @param stream the one that writes the table, if any
 */
public record Entry(
        Kind kind,
        String location,
        List<String> formerLocations,
        String metadataLocation,
        @Nullable String stream) {
    static final String COLUMNS = "kind, location, former_locations, metadata_location, stream";

    static Entry of(Row row) {
        return new Entry(
                Kind.valueOf(row.getString(0)),
                row.getString(1),
                List.of(row.getArrayOfStrings(2)),
                row.getString(3),
                row.getString(4));
    }
}
