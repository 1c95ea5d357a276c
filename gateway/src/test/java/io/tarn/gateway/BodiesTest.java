package io.tarn.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class BodiesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'databse': 'd'                                            | the field 'databse' is unknown. Choose from: source, database,
            'database': 'd', 'colour': 1                              | the field 'colour' is unknown. Choose from: source, database,
            'database': 'd', 'tables': {'t': {'partitions': 'x'}}     | the field 'tables.t.partitions' is unknown. Choose from: partition, key,
            'database': 'd', 'mode': 'fast'                           | 'mode' has a value that does not fit. Give one of: snapshot_then_stream, stream_only,
            'database': 'd', 'include': 't'                           | 'include' has a value that does not fit. Give a list.
            'database': 'd', 'include': ['t', {}]                     | 'include[1]' has a value that does not fit. Give text in quotes.
            'database': 'd', 'tables': ['t']                          | 'tables' has a value that does not fit. Give an object.
            'database': 'd', 'paused': 'maybe'                        | 'paused' has a value that does not fit. Give true or false.
            'database': 'd', 'snapshot_threads': 1.5                  | 'snapshot_threads' has a value that does not fit. Give a whole number.
            'database': 'd', 'snapshot_threads': 99999999999          | 'snapshot_threads'
            'database': 'd', 'commit_interval': 'soon'                | in 'commit_interval', 'soon' is not a length of time
            'database': 'd', 'commit_interval': {}                    | 'commit_interval' has a value that does not fit. Give text in quotes.
            'database': 'd', 'tables': {'t': {'partition': '/{c, day}/{c, month}'}} | in 'tables.t.partition',
            'database': 'd', 'database': 'e'                          | repeats a field at line 1
            'include': []                                             | a job needs either 'database' or 'databases'
            """)
    void aFaultInAJobIsNamed(String fields, String message) {
        assertThatThrownBy(() -> read("{'source': 's', " + fields + "}", JobSpec.class))
                .isInstanceOf(TarnException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'host': 'h'}                                        | the field 'type' is missing. Choose from: mysql,
            {'type': 'oracle'}                                   | the type 'oracle' is not supported. Choose from: mysql,
            {'type': 'mysql', 'hots': 'h', 'user': 'u'}          | the field 'hots' is unknown. Choose from: type, host, port,
            {'type': 'mysql', 'user': 'u'}                       | the field 'host' is missing
            {'type': 'mysql', 'host': 'h', 'user': 'u', 'port': 0} | the field 'port' is 0
            []                                                   | not a JSON object
            """)
    void aFaultInAConnectionIsNamed(String body, String message) {
        assertThatThrownBy(() -> read(body, ConnectionSpec.class))
                .isInstanceOf(TarnException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'password': hunter2}",
                "'password': 'hunter2",
                "'password': ['hunter2']}",
                "'password': {'hunter2': 1}}",
                "'pasword': 'hunter2'}",
                "'port': 'hunter2'}",
                "'password': 'x'} hunter2"
            })
    void noRefusalRepeatsASecret(String ending) {
        assertThatThrownBy(() -> read("{'type': 'mysql', 'host': 'h', 'user': 'u', " + ending, ConnectionSpec.class))
                .isInstanceOf(TarnException.class)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void aDeepBodyIsRefused() {
        assertThatThrownBy(() -> read("{'a':".repeat(100_000), JobSpec.class))
                .hasMessageContaining("nested too deeply");
    }

    @Test
    void aNumberMayComeAsTextAsFromAVariable() {
        assertThat(read(
                        "{'type': 'mysql', 'host': 'h', 'user': 'u', 'port': '3307', 'password': '1234'}",
                        ConnectionSpec.class))
                .isEqualTo(new ConnectionSpec.Mysql(
                        "h", 3307, "u", new Secret("1234"), ConnectionSpec.Tls.PREFERRED, null, null));
    }

    private static <T> T read(String body, Class<T> type) {
        return Bodies.read(body.replace('\'', '"').getBytes(UTF_8), type);
    }
}
