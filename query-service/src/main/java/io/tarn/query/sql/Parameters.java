package io.tarn.query.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.query.clickhouse.Quote;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes JSON values as ClickHouse reads query parameters. They travel beside the SQL, never in it. */
final class Parameters {
    private Parameters() {}

    static Map<String, String> options(Map<String, JsonNode> parameters) {
        var options = new HashMap<String, String>();
        parameters.forEach((name, value) -> options.put("param_" + name, plain(value)));
        return options;
    }

    private static String plain(@Nullable JsonNode value) {
        if (value == null || value.isNull()) {
            return "\\N";
        }
        return value.isTextual()
                ? value.asText().replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")
                : nested(value);
    }

    private static String nested(JsonNode value) {
        return switch (value.getNodeType()) {
            case STRING -> Quote.text(value.asText());
            case NULL -> "NULL";
            case ARRAY -> value.valueStream().map(Parameters::nested).collect(joining(",", "[", "]"));
            case OBJECT ->
                value.propertyStream()
                        .map(entry -> Quote.text(entry.getKey()) + ":" + nested(entry.getValue()))
                        .collect(joining(",", "{", "}"));
            default -> value.asText();
        };
    }
}
