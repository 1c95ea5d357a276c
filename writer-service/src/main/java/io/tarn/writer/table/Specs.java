package io.tarn.writer.table;

import io.tarn.common.definition.Partitioning;
import io.tarn.common.json.Json;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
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

    /** Whether it is what an int or a float is promoted to. */
    public static boolean isWideNumber(Type type) {
        return type.typeId() == Type.TypeID.LONG || type.typeId() == Type.TypeID.DOUBLE;
    }
}
