package io.tarn.cli.client;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Any reply of the API as text for people. */
public final class JsonText {
    private JsonText() {}

    /** A list becomes a table, and anything else YAML. */
    public static String of(JsonNode reply) {
        if (!reply.isArray()) {
            return yaml(reply);
        }
        if (reply.isEmpty()) {
            return "There are none.";
        }
        if (!reply.get(0).isObject()) {
            return reply.valueStream()
                    .map(item -> TextTable.printable(item.asText()))
                    .collect(joining("\n"));
        }
        return table(
                reply,
                reply.valueStream()
                        .flatMap(JsonNode::propertyStream)
                        .filter(field -> isShort(field.getValue()))
                        .map(Map.Entry::getKey)
                        .distinct()
                        .toList());
    }

    /** @param fields of each item, with {@code /} between nested names */
    public static String table(JsonNode items, List<String> fields) {
        return TextTable.of(
                fields.stream()
                        .map(field -> field.substring(field.lastIndexOf('/') + 1)
                                .replace('_', ' ')
                                .toUpperCase(Locale.ROOT))
                        .toList(),
                items.valueStream()
                        .map(item -> fields.stream()
                                .map(field -> cell(item.at("/" + field)))
                                .toList())
                        .toList());
    }

    public static String yaml(JsonNode value) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setSplitLines(false);
        String yaml = new Yaml(options).dump(Json.MAPPER.convertValue(value, Object.class));
        return yaml.substring(0, yaml.length() - "\n".length());
    }

    private static boolean isShort(JsonNode value) {
        return !value.isObject() && value.valueStream().allMatch(JsonNode::isValueNode);
    }

    private static String cell(JsonNode value) {
        if (value.isArray()) {
            return value.valueStream().map(JsonText::cell).collect(joining(", "));
        }
        return value.isMissingNode() ? "" : ApiClient.Rows.text(value);
    }
}
