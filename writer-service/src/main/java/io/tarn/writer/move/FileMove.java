package io.tarn.writer.move;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;

/**
 * Copies files from a local warehouse to the same places in another. Iceberg's paths are absolute, so every file that
 * names others is written anew. All else stays as it is, the ids of snapshots too. The source is only read.
 */
public final class FileMove {
    private final Warehouse from;
    private final Warehouse to;

    public FileMove(Warehouse from, Warehouse to) {
        this.from = from;
        this.to = to;
    }

    /** Copies a table or view, with all that its snapshots name. Its earlier metadata files stay behind. */
    public void copyAllOf(String metadataFile) {
        try {
            var metadata = read(metadataFile);
            var manifestLists = new ArrayList<String>();
            metadata.path("snapshots").forEach(snapshot -> manifestLists.add(repoint(snapshot, "manifest-list")));
            new SnapshotMove(this).copy(manifestLists);
            for (var statistics : List.of("statistics", "partition-statistics")) {
                metadata.path(statistics).forEach(file -> copy(repoint(file, "statistics-path")));
            }
            repoint(metadata, "location");
            for (var property : metadata.path("properties").properties()) {
                inTarget(property.getValue().asText())
                        .ifPresent(folder -> property.setValue(metadata.textNode(folder)));
            }
            metadata.remove("metadata-log");
            write(metadata, moved(metadataFile));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies a file byte for byte, unless an earlier attempt has. */
    public void copy(String file) {
        var original = source().newInputFile(file);
        var copy = target().newInputFile(moved(file));
        if (copy.exists() && copy.getLength() == original.getLength()) {
            return;
        }
        try (var in = original.newStream();
                var out = target().newOutputFile(copy.location()).createOrOverwrite()) {
            in.transferTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String moved(String file) {
        return inTarget(file)
                .orElseThrow(() -> TarnException.invalid(
                        "the file '%s' is not in the warehouse %s. Rewrite the table and expire its older snapshots, or drop it."
                                .formatted(file, from.location())));
    }

    FileIO source() {
        return from.io();
    }

    FileIO target() {
        return to.io();
    }

    private Optional<String> inTarget(String location) {
        return Warehouse.pathWithin(from.location(), location).map(path -> to.location() + path);
    }

    /** @return the location as it was */
    private String repoint(JsonNode holder, String field) {
        var location = holder.path(field).asText();
        ((ObjectNode) holder).put(field, moved(location));
        return location;
    }

    private ObjectNode read(String file) throws IOException {
        try (var raw = source().newInputFile(file).newStream();
                var in = isCompressed(file) ? new GZIPInputStream(raw) : raw) {
            return JsonUtil.mapper().readValue(in, ObjectNode.class);
        }
    }

    private void write(ObjectNode metadata, String file) throws IOException {
        try (var raw = target().newOutputFile(file).createOrOverwrite();
                var out = isCompressed(file) ? new GZIPOutputStream(raw) : raw) {
            out.write(JsonUtil.mapper().writeValueAsBytes(metadata));
        }
    }

    private static boolean isCompressed(String file) {
        return TableMetadataParser.Codec.fromFileName(file) == TableMetadataParser.Codec.GZIP;
    }
}
