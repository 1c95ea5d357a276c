package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "${HOME}",
                "$${HOME}",
                "007",
                "null",
                "~",
                "",
                "*",
                "a: b # c",
                " a\n  b \n\n",
                "a\n",
                "\033[0m\r\u0085",
                "ø🙂",
                "<<"
            })
    void anyTextSurvivesExportAndApply(String text) {
        JsonNode definition = Json.MAPPER.valueToTree(Map.of("a", Map.of("key" + text, List.of(text))));
        assertThat(applied(definition, false)).isEqualTo(definition);
    }

    @Test
    void aSecretCanBecomeAVariableAndTheAnswerAboutOldTablesIsLeftOut() {
        assertThat(applied(Json.MAPPER.valueToTree(Map.of("password", Secret.MASK, "existing", "replace")), true))
                .hasToString("{\"password\":\"filled in\"}");
    }

    @Test
    void aLayerComesAfterThoseThatItReads() {
        Export export = new Export(false);
        Json.read("""
                [{"name": "a", "definition": {"table": "n.a", "from": "n.b"}},
                 {"name": "b", "definition": {"table": "n.b", "sql": "SELECT * FROM `n`.`c`"}},
                 {"name": "c", "definition": {"table": "n.c", "sql": "SELECT * FROM n.all"}}]""", JsonNode.class).forEach(layer -> export.add("layers", layer));
        assertThat(export.file().get("layers").fieldNames()).toIterable().containsExactly("c", "b", "a");
    }

    private static JsonNode applied(JsonNode definition, boolean variables) {
        Export export = new Export(variables);
        export.add("jobs", Json.MAPPER.valueToTree(Map.of("name", "my-shop", "definition", definition)));
        byte[] file = (JsonText.of(export.file()) + "\n").getBytes(UTF_8);
        return DefinitionFile.read("f", new ByteArrayInputStream(file), Map.of("MY_SHOP_PASSWORD", "filled in"))
                .getFirst()
                .body();
    }
}
