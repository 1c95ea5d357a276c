package io.tarn.query.lake;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Knows the tables on which one of ClickHouse's short cuts silently loses rows. */
public final class Traps {
    /** The last partition that ClickHouse's own transforms can count to. The first is that of 1970. */
    private static final Map<String, Integer> LAST_PARTITION =
            Map.of("year", 178, "month", 2_148, "day", 65_535, "hour", 1_193_045);

    private final FileIO io;
    private final Cache<String, Boolean> farPartitionsByManifestList =
            Caffeine.newBuilder().maximumSize(10_000).build();

    Traps(FileIO io) {
        this.io = io;
    }

    /** Parquet's statistics are looked up by name, which an older file may use for another field. */
    static boolean misreadsStatistics(TableMetadata table) {
        var idsByName = new HashMap<String, Integer>();
        for (var schema : table.schemas()) {
            for (var field : TypeUtil.indexById(schema.asStruct()).values()) {
                int id = field.fieldId();
                if (idsByName.computeIfAbsent(schema.findColumnName(id), _ -> id) != id) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * ClickHouse compares UUIDs with their bounds in another byte order, and reads the narrow bounds of a widened column
     * as wide ones. Tarn's writer rewrites those, but other engines leave them.
     */
    static boolean misreadsBounds(TableMetadata table) {
        var snapshot = table.currentSnapshot();
        boolean foreign = snapshot != null && Stamps.commit(snapshot).isEmpty();
        return TypeUtil.find(table.schema(), type -> type.typeId() == TypeID.UUID) != null
                || (foreign
                        && table.schemas().stream()
                                .flatMap(schema -> schema.columns().stream())
                                .anyMatch(old -> !old.type()
                                        .equals(requireNonNullElse(
                                                table.schema().findType(old.fieldId()), old.type()))));
    }

    /** Whether each file has each column under its present name and type, or lacks one that is NULL there. */
    public static boolean readsRightByName(Version version) {
        var snapshot = version.snapshot();
        var now = version.schema();
        return snapshot != null
                && Stamps.commit(snapshot).isPresent()
                && truncatedColumns(version).isEmpty()
                && TypeUtil.indexById(now.asStruct()).values().stream()
                        .allMatch(field ->
                                field.name().matches("([A-Za-z]|_tarn_)\\w*") && field.initialDefaultLiteral() == null)
                && version.metadata().schemas().stream()
                        .flatMap(schema -> schema.columns().stream())
                        .allMatch(old -> now.findField(old.fieldId()) == null
                                ? now.columns().stream()
                                        .noneMatch(column -> column.name().equalsIgnoreCase(old.name()))
                                : old.equals(now.findField(old.fieldId())));
    }

    /** ClickHouse reads a {@code time} as whole seconds. */
    static List<String> truncatedColumns(Version version) {
        return version.schema().columns().stream()
                .filter(column -> column.type().typeId() == TypeID.TIME)
                .map(NestedField::name)
                .toList();
    }

    static boolean isPartitionedByTime(TableMetadata table) {
        return table.specs().stream()
                .flatMap(spec -> spec.fields().stream())
                .anyMatch(field -> LAST_PARTITION.containsKey(field.transform().toString()));
    }

    boolean hasFarPartitions(TableMetadata table, Snapshot snapshot) {
        if (!isPartitionedByTime(table)) {
            return false;
        }
        var known = farPartitionsByManifestList.getIfPresent(snapshot.manifestListLocation());
        if (known == null) {
            known = snapshot.allManifests(io).stream()
                    .anyMatch(manifest -> isFar(manifest, table.spec(manifest.partitionSpecId())));
            farPartitionsByManifestList.put(snapshot.manifestListLocation(), known);
        }
        return known;
    }

    private static boolean isFar(ManifestFile manifest, PartitionSpec spec) {
        for (int index = 0; index < spec.fields().size(); index++) {
            var last = LAST_PARTITION.get(spec.fields().get(index).transform().toString());
            if (last == null) {
                continue;
            }
            if (manifest.partitions() == null) {
                return true;
            }
            var bounds = manifest.partitions().get(index);
            if (bounds.lowerBound() != null
                    && (number(bounds.lowerBound()) < 0 || number(bounds.upperBound()) > last)) {
                return true;
            }
        }
        return false;
    }

    private static int number(ByteBuffer bound) {
        return bound.duplicate().order(ByteOrder.LITTLE_ENDIAN).getInt();
    }
}
