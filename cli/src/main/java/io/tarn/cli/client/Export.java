package io.tarn.cli.client;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Stored definitions, in the form that {@code tarn apply} takes. */
public final class Export {
    private final ObjectNode file = Json.MAPPER.createObjectNode();
    private final boolean secretsAsVariables;

    /** @param secretsAsVariables instead of the mask, which only the same Tarn can fill in */
    public Export(boolean secretsAsVariables) {
        this.secretsAsVariables = secretsAsVariables;
    }

    public void add(String kind, JsonNode resource) {
        String name = resource.path("name").asText();
        if (kind.equals("connections") && ConnectionSpec.BUILT_IN.containsKey(name)) {
            return;
        }
        ObjectNode definition = (ObjectNode) escaped(resource.path("definition"));
        // It was an answer about the tables of its time, and elsewhere might delete others.
        definition.remove("existing");
        for (Map.Entry<String, JsonNode> field : definition.properties()) {
            if (secretsAsVariables && field.getValue().asText().equals(Secret.MASK)) {
                String variable =
                        (name + "_" + field.getKey()).replace('-', '_').toUpperCase(Locale.ROOT);
                field.setValue(TextNode.valueOf("${" + variable + "}"));
            }
        }
        file.withObjectProperty(kind).set(name, definition);
    }

    public JsonNode file() {
        if (file.get("layers") instanceof ObjectNode layers) {
            ObjectNode ordered = file.putObject("layers");
            while (!layers.isEmpty()) {
                moveAfterItsInputs(layers.fieldNames().next(), layers, ordered);
            }
        }
        return file;
    }

    /** A layer is refused until those that it reads are defined. */
    private static void moveAfterItsInputs(String name, ObjectNode waiting, ObjectNode ordered) {
        JsonNode layer = waiting.remove(name);
        String reads = Stream.of("from", "where", "sql")
                .map(field -> layer.path(field).asText().replaceAll("[`\"]", ""))
                .collect(joining(" "));
        Set<String> tables = Set.copyOf(List.of(reads.split("[^\\w.]+", -1)));
        for (String other : waiting.propertyStream().map(Map.Entry::getKey).toList()) {
            if (waiting.has(other)
                    && tables.contains(waiting.get(other).path("table").asText())) {
                moveAfterItsInputs(other, waiting, ordered);
            }
        }
        ordered.set(name, layer);
    }

    private static JsonNode escaped(JsonNode value) {
        if (value.isObject()) {
            ObjectNode copy = Json.MAPPER.createObjectNode();
            value.forEachEntry((name, field) -> copy.set(DefinitionFile.escaped(name), escaped(field)));
            return copy;
        }
        if (value.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(value.valueStream().map(Export::escaped).toList());
        }
        return value.isTextual() ? TextNode.valueOf(DefinitionFile.escaped(value.asText())) : value;
    }
}
