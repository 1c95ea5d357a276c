package io.tarn.writer.table;

import io.tarn.common.definition.Partitioning;
import io.tarn.common.json.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Partition specs, and the files that belong to them. */
public final class Specs {
    public static final int FIRST_FIELD_ID = 1000;

    /** One field of a spec. */
    public record Part(int sourceId, String transform, int fieldId, String name) {}

    private Specs() {}

    static PartitionSpec of(Schema schema, Partitioning partitioning) {
        var parts = new ArrayList<Part>();
        for (var part : partitioning.parts()) {
            int id = FIRST_FIELD_ID + parts.size();
            parts.add(new Part(Layout.column(schema, part.column()).fieldId(), part.transform(), id, "_tarn_" + id));
        }
        var spec = of(schema, parts);
        // Iceberg calls a spec of only void fields unpartitioned, and then cannot find its files to remove them.
        return spec.isPartitioned() ? spec : PartitionSpec.unpartitioned();
    }

    /** Iceberg's builder does not let its callers choose field ids; its parser does. */
    public static PartitionSpec of(Schema schema, List<Part> parts) {
        var spec = Json.MAPPER.createObjectNode().put("spec-id", 0);
        var fields = spec.putArray("fields");
        parts.forEach(part -> fields.addObject()
                .put("source-id", part.sourceId())
                .put("transform", part.transform())
                .put("field-id", part.fieldId())
                .put("name", part.name()));
        return PartitionSpecParser.fromJson(schema, spec);
    }

    /** The same file under a spec that has the same transforms, or none, with bounds in the types of its schema. */
    public static DataFile relabel(DataFile file, PartitionSpec spec) {
        return DataFiles.builder(spec)
                .withPath(file.location())
                .withFormat(file.format())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withMetrics(metrics(file, spec.schema()))
                .withSplitOffsets(file.splitOffsets())
                .withPartition(partition(file, spec))
                .build();
    }

    public static DeleteFile relabel(DeleteFile file, PartitionSpec spec) {
        var builder = FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withPath(file.location())
                .withFormat(file.format())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withMetrics(metrics(file, spec.schema()))
                .withSplitOffsets(file.splitOffsets())
                .withReferencedDataFile(file.referencedDataFile())
                .withPartition(partition(file, spec));
        if (file.content() == FileContent.EQUALITY_DELETES) {
            builder.ofEqualityDeletes(
                    file.equalityFieldIds().stream().mapToInt(id -> id).toArray());
        }
        return builder.build();
    }

    /** Nulls included. */
    static List<@Nullable Object> values(StructLike partition) {
        var values = new ArrayList<@Nullable Object>();
        for (int field = 0; field < partition.size(); field++) {
            values.add(partition.get(field, Object.class));
        }
        return values;
    }

    static StructLike partition(PartitionSpec spec, List<@Nullable Object> values) {
        var partition = new PartitionData(spec.partitionType());
        for (int field = 0; field < partition.size(); field++) {
            partition.set(field, values.get(field));
        }
        return partition;
    }

    private static StructLike partition(ContentFile<?> file, PartitionSpec spec) {
        return spec.fields().isEmpty() ? partition(spec, List.of()) : file.partition();
    }

    private static Metrics metrics(ContentFile<?> file, Schema schema) {
        return new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                widen(file.lowerBounds(), schema),
                widen(file.upperBounds(), schema));
    }

    private static @Nullable Map<Integer, ByteBuffer> widen(@Nullable Map<Integer, ByteBuffer> bounds, Schema schema) {
        if (bounds == null) {
            return null;
        }
        var widened = new HashMap<>(bounds);
        widened.replaceAll((id, bound) -> {
            var type = schema.findType(id);
            return bound.remaining() == Integer.BYTES && type != null && isWideNumber(type)
                    ? Conversions.toByteBuffer(type, Conversions.fromByteBuffer(type, bound))
                    : bound;
        });
        return widened;
    }

    /** Whether it is what an int or a float is promoted to. */
    public static boolean isWideNumber(Type type) {
        return type.typeId() == Type.TypeID.LONG || type.typeId() == Type.TypeID.DOUBLE;
    }
}
