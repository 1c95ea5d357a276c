package io.tarn.e2e.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ClickHouse fetches objects of a mebibyte or more itself, and must make the same of them as Tarn would. */
class LargeObjectTest {
    private static final String TABLE = "CREATE TABLE @.t (id Nullable(Int64), note Nullable(String)) ORDER BY ()";
    private static final int FILLERS = 2_000;

    /** Notes that compress badly. */
    private static final List<String> NOTES = Stream.generate(
                    () -> Stream.generate(() -> UUID.randomUUID().toString())
                            .limit(40)
                            .collect(joining()))
            .limit(FILLERS)
            .toList();

    @ParameterizedTest
    @ValueSource(strings = {"jsonl", "csv", "tsv", "parquet"})
    void cleanObjectsDoNotPassThroughTarnAndAreCounted(String format) throws IOException {
        try (var sales = new Sales(TABLE);
                var relay = new Relay(sales.clickHouse.settings().url().getPort())) {
            var relayed = new HashMap<>(sales.clickHouse.connectionDefinition());
            relayed.put("url", "http://127.0.0.1:" + relay.port());
            Rig.tarn().api().put("connections", "outside", relayed);
            var content = format.equals("parquet")
                    ? Samples.parquet(
                            "SELECT 0 AS id, randomPrintableASCII(1000) AS note FROM numbers(%d)".formatted(FILLERS))
                    : text(format, "").getBytes(UTF_8);
            sales.bucket.put("a {1}", content).put("b", content);
            relay.loseTheAnswerTo("ENGINE = Memory");

            var status = sales.define("format: " + format, "", "sql: SELECT id, note FROM source WHERE id = 1")
                    .sync();

            assertThat(List.of(status.records(), status.rows())).containsExactly(2L * FILLERS, 0L);
            assertThat(relay.lostAnswers()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "JOIN (SELECT 1 AS one) AS other ON 1"})
    void objectsOfSeveralSizesAndLayoutsShareARun(String join) {
        try (var sales = new Sales(TABLE)) {
            sales.bucket
                    .put("a", text("csv", "1,a\n"))
                    .put("b", "\uFEFF" + text("csv", "2,b\n").replace(',', ';').replace("\n", "\r\n"))
                    .put("c", "note,id\nc,3\n");

            var status = sales.define("format: csv", "", "sql: SELECT id, note FROM source " + join)
                    .sync();

            assertThat(sales.rows("SELECT * FROM @.t WHERE id > 0 ORDER BY id")).containsExactly("1|a", "2|b", "3|c");
            assertThat(List.of(status.records(), status.rows())).containsOnly(2L * FILLERS + 3);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            csv   | ,~ , ~1,a~                           | 1/a
            csv   | 1,"a~b"~2,c                          | 1/a~b 2/c
            tsv   | 1\ta\\tb~2\t\\N~                     | 1/a\tb 2/NULL
            tsv   | 1\ta^~                               | 1/a
            jsonl | {"id": 9007199254740993, "note": 1}~ | 9007199254740993/1
            """)
    void oddRowsLoadAsInASmallObject(String format, String end, String rows) {
        try (var sales = new Sales(TABLE)) {
            sales.bucket.put("x", text(format, end.replace('~', '\n').replace('^', '\r')));

            sales.define("format: " + format, "", "").sync();

            assertThat(String.join(" ", sales.rows("SELECT * FROM @.t WHERE id IS DISTINCT FROM 0 ORDER BY id")))
                    .isEqualTo(rows.replace('/', '|').replace('~', '\n'));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            csv   | 1,"a~2,b~                    | a quote on line 2002 is never closed
            csv   | 1,"a                         | a quote on line 2002 is never closed
            csv   | -1,é~                        | line 2002: 'note' is not text in UTF-8
            tsv   | 1\tC:\\Name~                 | line 2002: it has a backslash
            jsonl | {"id":1,"note":"a","id":2}~  | line 2001: Duplicate field
            jsonl | {"id":1.5,"note":"a"}~       | line 2001: the value '1.5' of 'id'
            """)
    void badRecordStopsTheLoadEvenIfTheFilterWouldLeaveItOut(String format, String end, String message) {
        try (var sales = new Sales(TABLE)) {
            sales.bucket.put("first", text(format, ""));
            var load = sales.define(
                    "format: %s, columns: {id: Int64}".formatted(format),
                    "",
                    "sql: SELECT id, note FROM source WHERE id = 0");
            load.sync();
            sales.bucket.put("x", text(format, end.replace('~', '\n')).getBytes(ISO_8859_1));

            assertThatThrownBy(load::sync).hasMessageContaining(message).hasMessageNotContaining("Signature");
            assertThat(sales.rows("SELECT count() FROM @.t")).containsExactly(Integer.toString(FILLERS));
        }
    }

    @ParameterizedTest
    @CsvSource({"gz, gz", "zstd, zst"})
    void packedObjectThatLacksItsEndStopsTheLoad(String method, String extension) throws IOException {
        try (var sales = new Sales(TABLE)) {
            var packed = Samples.packed(method, text("jsonl", "").getBytes(UTF_8));
            sales.bucket.put("first", "{\"id\": 1, \"note\": \"a\"}");
            sales.define("format: jsonl", "", "").sync();
            sales.bucket.put("x." + extension, Arrays.copyOf(packed, packed.length - 2));

            assertThat(packed.length).isGreaterThan(1 << 20);
            assertThatThrownBy(sales.load::sync).hasMessageContaining("cannot be read");
        }
    }

    /** Rows with the id 0, and then the end. */
    private static String text(String format, String end) {
        var row = switch (format) {
            case "csv" -> "%s,%s\n";
            case "tsv" -> "%s\t%s\n";
            default -> "{\"id\": %s, \"note\": \"%s\"}\n";
        };
        return NOTES.stream()
                .map(note -> row.formatted(0, note))
                .collect(joining("", format.equals("jsonl") ? "" : row.formatted("id", "note"), end));
    }
}
