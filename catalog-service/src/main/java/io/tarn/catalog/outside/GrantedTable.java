package io.tarn.catalog.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.lake.Manifests;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** One snapshot of a table, shown as a bucket that holds its metadata and every file that it names. */
final class GrantedTable {
    private final TableMetadata table;
    private final FileIO io;
    private final Predicate<String> mayServe;
    private final String folder;
    private final @Nullable Snapshot snapshot;
    private final byte[] metadata;
    private @Nullable Map<String, List<String>> strays;

    /** @param mayServe tests the files outside the table's location */
    GrantedTable(FileGrant grant, TableMetadata table, FileIO io, Predicate<String> mayServe) {
        this.table = table;
        this.io = io;
        this.mayServe = mayServe;
        folder = grant.folder();
        snapshot = grant.snapshot() == null ? null : table.snapshot(grant.snapshot());
        if (!Objects.equals(grant.uuid(), table.uuid()) || (grant.snapshot() != null && snapshot == null)) {
            throw gone(grant.table());
        }
        var json = JsonUtil.parse(TableMetadataParser.toJson(table), node -> (ObjectNode) node);
        json.put("current-snapshot-id", snapshot == null ? -1 : snapshot.snapshotId())
                .put("current-schema-id", grant.schema())
                .remove(List.of("refs", "metadata-log"));
        metadata = json.toString().getBytes(UTF_8);
    }

    static TarnException gone(TableName table) {
        return new TarnException(ErrorCode.NOT_FOUND, "the snapshot of %s is gone. Ask again.".formatted(table));
    }

    byte[] metadata() {
        return metadata;
    }

    /** @param key the grant's folder stands for the table's location in it. Of a file elsewhere, it is the path's end. */
    InputFile file(String key) {
        if (key.startsWith(folder) && !key.contains("/../")) {
            return io.newInputFile(table.location() + "/" + key.substring(folder.length()));
        }
        var found = strays().getOrDefault(fileName(key), List.of()).stream()
                .filter(location -> location.endsWith(key) && mayServe.test(location))
                .toList();
        if (found.size() != 1) {
            throw new TarnException(ErrorCode.FORBIDDEN, "%s is not one file of the table.".formatted(key));
        }
        return io.newInputFile(found.getFirst());
    }

    /** Whether this is a manifest that may list equality deletes. */
    boolean hasEqualityDeletesIn(String key) {
        return snapshot != null
                && key.endsWith(".avro")
                && Manifests.mayHaveEqualityDeletes(snapshot)
                && snapshot.deleteManifests(io).stream()
                        .anyMatch(manifest -> fileName(manifest.path()).equals(fileName(key)));
    }

    /** By name, the files outside the table's location, or under another spelling of it. */
    private synchronized Map<String, List<String>> strays() {
        if (strays == null) {
            strays = locations()
                    .filter(location -> !location.startsWith(table.location() + "/"))
                    .distinct()
                    .collect(groupingBy(GrantedTable::fileName));
        }
        return strays;
    }

    private Stream<String> locations() {
        return snapshot == null
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(snapshot.manifestListLocation()),
                        snapshot.allManifests(io).stream().flatMap(this::locations));
    }

    private Stream<String> locations(ManifestFile manifest) {
        return Stream.concat(
                Stream.of(manifest.path()),
                Manifests.files(manifest, table, io).stream().map(ContentFile::location));
    }

    private static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
