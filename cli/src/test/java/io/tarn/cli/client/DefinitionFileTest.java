package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionFileTest {
    @Test
    void valuesArriveAsTheyWereWritten() {
        assertThat(read("jobs: {j: {a: 007, b: no, c: 1e3, d: [2024-01-01, 1:30], e: ~, f: 'null'}}")
                        .getFirst()
                        .body())
                .hasToString(
                        "{\"a\":\"007\",\"b\":\"no\",\"c\":\"1e3\",\"d\":[\"2024-01-01\",\"1:30\"],\"e\":null,\"f\":\"null\"}");
    }

    @Test
    void variableIsFilledInOnceAndCannotBreakTheYaml() {
        assertThat(read("jobs: {j: {a: '<${ODD}> $${ODD}'}} # ${UNSET}")
                        .getFirst()
                        .body()
                        .path("a")
                        .asText())
                .isEqualTo("<\"}: #\\$1 ${ODD}> ${ODD}");
    }

    @Test
    void definitionsComeAfterWhatTheyDependOn() {
        assertThat(read("\uFEFFlayers:\r\n  z: {}\r\n  a: {}\r\njobs:\r\n  j: {}\r\nconnections:\r\n  c: {}\r\n"))
                .extracting(DefinitionFile.Definition::path)
                .containsExactly("connections/c", "jobs/j", "layers/z", "layers/a");
    }

    @Test
    void mergeKeysShareSettings() {
        assertThat(read("jobs: {a: &base {source: s, database: one}, b: {<<: *base, database: two}}")
                        .getLast()
                        .body())
                .isEqualTo(Json.MAPPER.valueToTree(Map.of("source", "s", "database", "two")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            jobs: {j: {a: '${A}', b: '${B}${A}'}}      | not set: A, B.
            jobs:;  j: {password: hunter2;  k: {}      | from line 2
            jobs:;  j: {};  j: {}                      | line 3: 'j' appears twice
            jobs: {j: {}};views: {l: {}}               | line 2: the section 'views' is not supported
            jobs:;  - j                                | line 2: expected entries
            jobs:;  j:;    password: !hunter2          | line 3: a value that starts with '!' needs quotes
            jobs:;  j:;    password: *hunter2          | line 3
            jobs: {j: {a: &a [*a]}}                    | contains itself
            jobs:                                      | defines nothing
            """)
    void faultIsNamedWithoutQuotingASecret(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace(';', '\n')))
                .isInstanceOf(TarnException.class)
                .hasMessageContainingAll("f.yaml", message)
                .hasMessageNotContaining("hunter2");
    }

    private static List<DefinitionFile.Definition> read(String yaml) {
        return DefinitionFile.read(
                "f.yaml", new ByteArrayInputStream(yaml.getBytes(UTF_8)), Map.of("ODD", "\"}: #\\$1 ${ODD}"));
    }
}
