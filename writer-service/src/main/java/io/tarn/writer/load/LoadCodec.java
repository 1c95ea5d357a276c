package io.tarn.writer.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.json.Json;
import io.tarn.common.stream.TableShape;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.LiveFile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.util.JsonUtil;

/** A load's layout and files as JSON. */
final class LoadCodec {
    private record Stored(
            String location,
            String schema,
            List<String> key,
            Partitioning partitioning,
            Duration retention,
            boolean deletionVectors) {}

    private LoadCodec() {}

    static String write(Layout layout) {
        var shape = layout.shape();
        return Json.write(new Stored(
                layout.location(),
                SchemaParser.toJson(layout.schema()),
                shape.key(),
                shape.partitioning(),
                shape.retention(),
                shape.deletionVectors()));
    }

    static Layout readLayout(String json) {
        var stored = Json.read(json, Stored.class);
        var schema = SchemaParser.fromJson(stored.schema());
        var shape = new TableShape(
                Layout.fieldsOf(schema),
                stored.key(),
                stored.partitioning(),
                stored.retention(),
                stored.deletionVectors());
        return new Layout(stored.location(), shape, schema);
    }

    static String write(LiveFile file, Layout layout) {
        return ContentFileParser.toJson(file.data(), layout.spec());
    }

    static DataFile readFile(String json, Layout layout) {
        var spec = layout.spec();
        return (DataFile) JsonUtil.parse(
                json, node -> ContentFileParser.fromJson(withNumbers(node, spec), Map.of(spec.specId(), spec)));
    }

    /** Iceberg writes a partition's NaN or infinity as text, and then cannot read it. */
    private static JsonNode withNumbers(JsonNode file, PartitionSpec spec) {
        if (file.get("partition") instanceof ArrayNode values) {
            for (int field = 0; field < values.size(); field++) {
                var type = spec.javaClasses()[field];
                if (values.get(field).isTextual() && (type == Float.class || type == Double.class)) {
                    values.set(field, Double.parseDouble(values.get(field).asText()));
                }
            }
        }
        return file;
    }

    static String location(String json) {
        return JsonUtil.parse(json, node -> JsonUtil.getString("file-path", node));
    }
}
