package io.tarn.catalog.rest;

import com.dynatrace.hash4j.hashing.Hashing;
import io.tarn.catalog.access.StorageAccess;
import io.tarn.catalog.store.Entry;
import io.tarn.catalog.store.MetadataFiles;
import io.tarn.catalog.store.TableFile;
import io.vertx.core.buffer.Buffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.ResourcePaths;

/** The spec's {@code LoadTableResult}, put together around the cached JSON of the metadata. */
final class TableReplies {
    private static final ResourcePaths PATHS = ResourcePaths.forCatalogProperties(Map.of());
    private static final Buffer START = Buffer.buffer("{\"metadata\":");

    private final StorageAccess storage;
    private final MetadataFiles files;

    TableReplies(StorageAccess storage, MetadataFiles files) {
        this.storage = storage;
        this.files = files;
    }

    Reply loaded(RestCall call, TableIdentifier name, Entry entry) {
        boolean onlyRefs = call.wantsOnlyRefs();
        files.requirePresentIfLocal(entry.metadataLocation());
        var keys = keysIfWanted(call, name, entry.location(), entry.formerLocations());
        var etag = etag(entry.metadataLocation(), onlyRefs, keys);
        if (call.holds(etag)) {
            return new Reply(304, null, etag);
        }
        var file = files.table(entry.metadataLocation(), entry.location());
        return new Reply(200, body(name, onlyRefs ? withOnlyRefs(file.metadata()) : file, keys), etag);
    }

    /** A staged table has no metadata file yet. */
    Reply created(RestCall call, TableIdentifier name, TableFile file) {
        return withKeys(name, file, keysIfWanted(call, name, file.metadata().location(), List.of()));
    }

    Reply committed(TableIdentifier name, TableFile file) {
        return withKeys(name, file, Map.of());
    }

    Reply credentials(RestCall call, TableIdentifier name, Entry entry) {
        return Reply.of(credentials(
                entry.location(),
                storage.keys(call.caller(), name.namespace(), entry.location(), entry.formerLocations())));
    }

    private Reply withKeys(TableIdentifier name, TableFile file, Map<String, String> keys) {
        var location = file.metadata().metadataFileLocation();
        return new Reply(200, body(name, file, keys), location == null ? null : etag(location, false, keys));
    }

    private Map<String, String> keysIfWanted(
            RestCall call, TableIdentifier name, String location, List<String> former) {
        return call.wantsKeys() ? storage.keys(call.caller(), name.namespace(), location, former) : Map.of();
    }

    private Buffer body(TableIdentifier name, TableFile file, Map<String, String> keys) {
        var location = file.metadata().metadataFileLocation();
        var fields = new LinkedHashMap<String, Object>();
        var config = new HashMap<>(keys);
        if (location != null) {
            fields.put("metadata-location", location);
        }
        if (!keys.isEmpty()) {
            config.putAll(storage.address());
            config.put("client.refresh-credentials-endpoint", PATHS.table(name) + "/credentials");
            fields.putAll(credentials(file.metadata().location(), keys));
        }
        fields.put("config", config);
        var rest = Reply.json(fields);
        // The other fields' opening brace becomes the comma that joins them on.
        rest[0] = ',';
        return Buffer.buffer(START.length() + file.json().length + rest.length)
                .appendBuffer(START)
                .appendBytes(file.json())
                .appendBytes(rest);
    }

    private static Map<String, ?> credentials(String location, Map<String, String> keys) {
        return Map.of(
                "storage-credentials",
                keys.isEmpty() ? List.of() : List.of(Map.of("prefix", location, "config", keys)));
    }

    private static TableFile withOnlyRefs(TableMetadata metadata) {
        return new TableFile(TableMetadata.buildFrom(metadata)
                .withMetadataLocation(metadata.metadataFileLocation())
                .suppressHistoricalSnapshots()
                .build());
    }

    /** It changes with the keys too, so that a client does not keep a table whose keys run out. */
    private static String etag(String metadataLocation, boolean onlyRefs, Map<String, String> keys) {
        long hash = Hashing.komihash5_0()
                .hashStream()
                .putString(metadataLocation)
                .putBoolean(onlyRefs)
                .putString(keys.getOrDefault(StorageAccess.ACCESS_KEY, ""))
                .getAsLong();
        return '"' + HexFormat.of().toHexDigits(hash) + '"';
    }
}
