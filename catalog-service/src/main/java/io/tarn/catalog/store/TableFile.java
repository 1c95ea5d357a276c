package io.tarn.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** A table's metadata together with its JSON, so that a load has nothing to parse or print. */
public final class TableFile {
    private final TableMetadata metadata;
    private final byte[] json;

    public TableFile(TableMetadata metadata) {
        this(metadata, TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    }

    TableFile(TableMetadata metadata, byte[] json) {
        this.metadata = metadata;
        this.json = json;
    }

    public TableMetadata metadata() {
        return metadata;
    }

    /** It is shared, so it must not be changed. */
    public byte[] json() {
        return json;
    }

    int roughKib() {
        int columns = metadata.schemas().stream()
                .mapToInt(schema -> schema.columns().size())
                .sum();
        return 4 + 2 * metadata.snapshots().size() + columns / 4 + 3 * json.length / 1024;
    }
}
