package io.tarn.writer.commit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** A table's next metadata, built here step by step. Iceberg's operations commit to it, so they never conflict or retry. */
public final class MetadataDraft implements TableOperations {
    private final FileIO io;
    private TableMetadata current;

    public MetadataDraft(TableMetadata start, FileIO io) {
        this.current = start;
        this.io = io;
    }

    public void change(Consumer<TableMetadata.Builder> changes) {
        var builder = TableMetadata.buildFrom(current);
        changes.accept(builder);
        current = builder.build();
    }

    /** @param value null to remove the property */
    public void setProperty(String name, @Nullable String value) {
        if (!Objects.equals(value, current.properties().get(name))) {
            change(builder -> {
                if (value == null) {
                    builder.removeProperties(Set.of(name));
                } else {
                    builder.setProperties(Map.of(name, value));
                }
            });
        }
    }

    /** Through JSON, for what Iceberg's builder cannot change. */
    void edit(Consumer<JsonNode> edits) {
        // A change of any kind enters the last metadata file in the log, which the copy would not know of.
        change(builder -> builder.setProperties(current.properties()));
        var json = JsonUtil.parse(TableMetadataParser.toJson(current), node -> node);
        edits.accept(json);
        current = TableMetadataParser.fromJson(json);
    }

    /** A snapshot that was once read holds its list of manifests for good. Its copy does not. */
    public void shedManifestLists() {
        edit(_ -> {});
    }

    /** Empties the log of earlier metadata files. */
    public void forgetEarlierMetadata() {
        edit(json -> ((ObjectNode) json).putArray("metadata-log"));
    }

    Table table() {
        return new BaseTable(this, current.location(), _ -> {});
    }

    @Override
    public TableMetadata current() {
        return current;
    }

    @Override
    public TableMetadata refresh() {
        return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        current = next;
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String name) {
        return current.location() + "/metadata/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current.location(), Map.of());
    }
}
