package io.tarn.e2e.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.load.LoadStatus.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a load makes of the contents of files. */
class FileFormatTest {
    private static final String CSV = "format: csv";
    private static final String CREATE = "create: true";

    @Test
    void filesAsPeopleSaveThemLoadLikeACleanOne() throws IOException {
        var clean = "id,zip,note\n1,007,\"a, \"\"b\"\"\"\n2,,é\n";
        var files = new ArrayList<>(Stream.of(
                        clean,
                        "\uFEFF" + clean.replace("\n", "\r\n"),
                        clean.replace("\n", "\r").strip(),
                        "sep=;\nID;Zip;NOTE\n1;007;\"a, \"\"b\"\"\"\n;;\n\n2;;é\n\n",
                        "\nnote\tzip\tid\t\n\"a, \"\"b\"\"\"\t007\t1\t\né\t\t2\t\n",
                        "zip;id;note\n;2;é\n007;1;a, \"b\"",
                        "id, zip, note\n1, 007, \"a, \"\"b\"\"\"\n2, , é\n")
                .map(text -> text.getBytes(UTF_8))
                .toList());
        files.add(clean.getBytes(UTF_16));
        for (String method : List.of("gz", "zstd", "bzip2", "xz", "lz4-framed")) {
            files.add(Samples.packed(method, clean.getBytes(UTF_8)));
        }
        try (var sales = new Sales()) {
            IntStream.range(0, files.size()).forEach(at -> sales.bucket.put("file" + at, files.get(at)));
            sales.bucket.put("only-header", "id,zip,note\n");
            sales.define(CSV, CREATE, "").sync();

            assertThat(sales.rows("SELECT *, count() FROM @.t GROUP BY ALL ORDER BY id"))
                    .containsExactly("1|007|a, \"b\"|" + files.size(), "2|NULL|é|" + files.size());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            csv     | id,note~1,a~2,b,c         | x, line 3: it has 3 fields, and the header has 2
            csv     | id,note~1,"a~b"~oops,c    | x, line 4: the value 'oops' of 'id' does not fit its type, Int64
            csv     | id,note~1,a~2,"b~3,c      | x cannot be read: a quote on line 3 is never closed
            csv     | id,note~1,é               | x, line 2: 'note' is not text in UTF-8
            csv     | id,ID~1,2                 | names 'ID' twice
            csv     | Report~id,note~1,a        | from.skip_lines
            tsv     | id\tnote~1\tC:\\Users     | x, line 2: it has a backslash
            tsv     | id\tnote~1\t\\N~2\tC:\\Name | x, line 3: it has a backslash
            jsonl   | {"id":1}~~{"id":2,}       | x, line 3: it is not valid JSON
            jsonl   | {"id":1}{"id":2}          | x, line 1: it holds more than one JSON object
            jsonl   | [~{"id":1}~]              | x, line 1: it is not one JSON object
            jsonl   | {"id":1}~{"note":"a"}     | x, line 2: 'id' is null
            jsonl   | {"id":1}~{"note":"a","id":2,"id":3} | x, line 2: Duplicate field
            parquet | id,note~1,a~2,b           | x cannot be read: it is not a whole Parquet file
            """)
    void badFileStopsTheLoadAndIsNamedWithItsCause(String format, String text, String message) {
        try (var sales = new Sales("CREATE TABLE @.t (id Int64, note Nullable(String)) ORDER BY id")) {
            var load = sales.define("format: " + format, "", "");
            sales.bucket.put("x", text.replace('~', '\n').getBytes(ISO_8859_1));

            assertThatThrownBy(load::sync)
                    .hasMessageContaining(sales.bucket.path())
                    .hasMessageContaining(message);
            assertThat(load.status().state()).isEqualTo(State.FAILED);
            assertThat(sales.rows("SELECT * FROM @.t")).isEmpty();
            sales.bucket.delete("x");
            assertThat(load.sync().state()).isEqualTo(State.CURRENT);
        }
    }

    @Test
    void optionsReadTitlesOtherEncodingsAndFilesWithoutAHeader() {
        try (var sales = new Sales("CREATE TABLE @.t (a Int8, b String) ORDER BY a")) {
            sales.bucket.put("x.tsv", "Report\n1\té\\tx\n".getBytes(ISO_8859_1)).put("notes.txt", "no data");
            sales.define(
                            "format: tsv, include: '*.tsv', skip_lines: 1, header: false, encoding: latin1, columns: {id: INT, note: TEXT}",
                            "",
                            "map_columns: by_position")
                    .sync();

            assertThat(sales.rows("SELECT * FROM @.t")).containsExactly("1|é\tx");
        }
    }

    @Test
    void parquetFilesMayDifferInTypesButNoValueIsWrapped() throws IOException {
        try (var sales =
                new Sales("CREATE TABLE @.t (id Int16, tags Array(String), price Decimal(6, 2)) ORDER BY id")) {
            sales.bucket.put(
                    "a", Samples.parquet("SELECT toInt8(1) AS id, ['x'] AS tags, toDecimal64(1.5, 1) AS price"));
            sales.bucket.put(
                    "b",
                    Samples.packed(
                            "gz",
                            Samples.parquet(
                                    "SELECT toInt64(arrayJoin([2, 70000])) AS ID, ['y'] AS tags, 2.25 AS price")));
            var load = sales.define("format: parquet", "", "on_error: dead_letter");

            assertThat(load.sync().deadLetters()).isOne();
            assertThat(load.get("dead-letters").toString()).contains("/b, row 2", "70000");
            sales.execute(
                    "ALTER TABLE @.t MODIFY COLUMN price Decimal(9, 2)",
                    "CREATE TABLE @.wide (id Int32, tags Array(String), price Decimal(9, 2)) ORDER BY id",
                    "INSERT INTO @.wide SELECT * FROM @.t",
                    "EXCHANGE TABLES @.t AND @.wide");
            sales.define("format: parquet", "continue_in: " + sales.targetId(), "on_error: dead_letter");
            assertThat(load.post("dead-letters/retry").deadLetters()).isZero();
            assertThat(sales.rows("SELECT * FROM @.t ORDER BY id"))
                    .containsExactly("1|[\"x\"]|1.5", "2|[\"y\"]|2.25", "70000|[\"y\"]|2.25");
        }
    }

    @Test
    void keyThatAnObjectGainsLaterIsNotDropped() {
        try (var sales = new Sales("CREATE TABLE @.t (details String) ORDER BY ()")) {
            sales.bucket.put("a", "{\"extra\": {\"a\": 1}}");
            sales.define("format: jsonl", "", "sql: SELECT extra AS details FROM source")
                    .sync();
            sales.bucket.put("b", "{\"extra\": {\"a\": 2, \"b\": \"new\"}}");
            sales.load.sync();

            assertThat(sales.rows("SELECT details FROM @.t ORDER BY details"))
                    .containsExactly("{\"a\":1}", "{\"a\":2,\"b\":\"new\"}");
        }
    }
}
