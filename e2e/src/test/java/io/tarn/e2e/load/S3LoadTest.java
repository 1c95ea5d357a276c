package io.tarn.e2e.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.load.LoadStatus.State;
import io.tarn.common.load.Preview;
import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Rig;
import io.tarn.query.clickhouse.ClickHouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3LoadTest {
    private static final String JSONL = "format: jsonl";
    private static final String CSV = "format: csv";
    private static final String CREATE = "create: true";
    private static final String IDS = "CREATE TABLE @.t (id Int64) ORDER BY id";

    @Test
    void sqlHashesFiltersAndSumsNestedArrays() {
        try (var sales = new Sales(
                "CREATE TABLE @.t (order_id UInt32, customer_id FixedString(32), net_total Nullable(Decimal(10, 2))) ORDER BY order_id")) {
            sales.bucket.put("a.json", """
                    {"order_id": 1, "customer_email": "a", "items": [{"quantity": 2, "price": 5}, {"quantity": 1, "price": 3}]}
                    {"order_id": 2, "customer_email": "", "items": []}""");
            var load = sales.define(JSONL, "", """
                    sql: >
                      SELECT order_id, lower(hex(MD5(customer_email))) AS customer_id,
                             arraySum(item -> item.quantity * item.price, items) AS net_total
                      FROM source WHERE customer_email != ''""");
            load.sync();
            sales.bucket.put("b.json", """
                    {"order_id": 3, "customer_email": "a", "items": [{"quantity": 3, "price": 19.99, "gift": true}]}
                    {"order_id": 4, "customer_email": "a", "items": [{"quantity": 3, "price": null}]}""");

            var status = load.sync();

            var hash = "|0cc175b9c0f1b6a831c399e269772661|";
            assertThat(sales.rows("SELECT * FROM @.t ORDER BY 1"))
                    .containsExactly(1 + hash + 13, 3 + hash + 59.97, 4 + hash + "NULL");
            assertThat(List.of(status.objects(), status.records(), status.rows(), status.runs()))
                    .containsExactly(2L, 4L, 3L, 2L);
            assertThat(load.get("events").toString()).contains("'items' is now read as");
            assertThat(sales.tables()).containsExactly("t");
        }
    }

    @Test
    void lateAndOddlyNamedObjectsLoadOnceAndAnOverwrittenOneIsReported() {
        try (var sales = new Sales(IDS)) {
            sales.bucket
                    .put("m/2.json", "{\"id\": 1}")
                    .put("_SUCCESS", "done")
                    .put("m/.2.json.crc", "x")
                    .put("empty", "");
            var load = sales.define(JSONL, "", "");
            load.sync();
            sales.bucket.put("a/{x}+ü *?%20.json", "{\"id\": 2}").put("m/2.json", "{\"id\": 99}");
            load.sync();
            load.sync();

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "2");
            assertThat(load.get("events").toString()).contains("m/2.json was overwritten");
        }
    }

    @Test
    void objectsOfManyPagesLoadOnce() {
        int objects = Integer.getInteger("objects", 1_100);
        try (var sales = new Sales(IDS)) {
            IntStream.range(0, objects)
                    .parallel()
                    .forEach(id -> sales.bucket.put("k" + id, "{\"id\": %d}".formatted(id)));
            var load = sales.define(JSONL, "", "");
            load.sync();
            sales.bucket.put("k0-late", "{\"id\": -1}");
            load.sync();

            assertThat(sales.rows("SELECT count(), uniqExact(id) FROM @.t"))
                    .containsExactly((objects + 1) + "|" + (objects + 1));
        }
    }

    @ParameterizedTest
    @CsvSource({"now, 2", "2999-01-01, ''", "2020-01-01 10:00:00, 1 2"})
    void startLeavesOutOlderObjects(String start, String ids) {
        try (var sales = new Sales(IDS)) {
            sales.bucket.put("old", "{\"id\": 1}");
            var load = sales.define(JSONL, "", "start_from: " + start);
            sales.bucket.put("new", "{\"id\": 2}");
            load.sync();

            assertThat(String.join(" ", sales.rows("SELECT id FROM @.t ORDER BY id")))
                    .isEqualTo(ids);
        }
    }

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
            files.add(packed(method, clean.getBytes(UTF_8)));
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
            sales.bucket.put("a", parquet("SELECT toInt8(1) AS id, ['x'] AS tags, toDecimal64(1.5, 1) AS price"));
            sales.bucket.put(
                    "b",
                    packed("gz", parquet("SELECT toInt64(arrayJoin([2, 70000])) AS ID, ['y'] AS tags, 2.25 AS price")));
            var load = sales.define("format: parquet", "", "on_error: dead_letter");

            assertThat(load.sync().deadLetters()).isOne();
            assertThat(load.get("dead-letters").toString()).contains("/b, row 2", "70000");
            sales.execute(
                    "ALTER TABLE @.t MODIFY COLUMN price Decimal(9, 2)",
                    "CREATE TABLE @.wide (id Int32, tags Array(String), price Decimal(9, 2)) ORDER BY id",
                    "INSERT INTO @.wide SELECT * FROM @.t",
                    "EXCHANGE TABLES @.t AND @.wide");
            assertThat(load.post("dead-letters/retry").deadLetters()).isZero();
            assertThat(sales.rows("SELECT * FROM @.t ORDER BY id"))
                    .containsExactly("1|[\"x\"]|1.5", "2|[\"y\"]|2.25", "70000|[\"y\"]|2.25");
        }
    }

    @Test
    void deadLettersKeepTheirReasonsAndLoadOnceTheyAreMended() {
        try (var sales = new Sales("CREATE TABLE @.t (id Int64, share UInt8) ORDER BY id")) {
            var good = IntStream.range(10, 200_000)
                    .mapToObj("{\"id\": %d, \"n\": 1000}"::formatted)
                    .collect(joining("\n"));
            sales.bucket.put("x", """
                    {"id": 1, "n": 0}
                    {"id": 2, "n": 1}
                    {"id": 3, "n": "many"}
                    {"id": 4,
                    {"id": -5, "n": 1}
                    {"id": 6, "n": 1000, "note": "\\ud83d"}
                    """ + good);
            var load = sales.define(
                    JSONL,
                    "",
                    "on_error: dead_letter\nsql: SELECT id, intDiv(1000, n) AS share FROM source WHERE id > 0 AND isNull(note)");

            assertThat(load.sync().deadLetters()).isEqualTo(5);
            assertThat(sales.rows("SELECT origin, reason FROM @.t_dead_letters ORDER BY origin"))
                    .satisfiesExactly(
                            letter -> assertThat(letter).contains("x, line 1|", "Division by zero"),
                            letter -> assertThat(letter).contains("x, line 2|", "'1000' of 'share' does not fit"),
                            letter -> assertThat(letter).contains("x, line 3|", "'many' of 'n'"),
                            letter -> assertThat(letter).contains("x, line 4|", "not one JSON object"),
                            letter -> assertThat(letter).contains("x, line 6|", "surrogate"));
            sales.execute(
                    "ALTER TABLE @.t MODIFY COLUMN share UInt16",
                    "ALTER TABLE @.t_dead_letters UPDATE record = replace(record, '\"many\"', '5') WHERE 1 SETTINGS mutations_sync = 1");

            assertThat(load.post("dead-letters/retry").deadLetters()).isEqualTo(3);
            assertThat(load.get("dead-letters")).hasSize(3);
            assertThat(sales.rows("SELECT * FROM @.t WHERE id < 10 ORDER BY id"))
                    .containsExactly("2|1000", "3|200");
            assertThat(sales.rows("SELECT count() FROM @.t")).containsExactly("199992");
        }
    }

    @Test
    void largeObjectThatClickHouseFetchesItselfKeepsEveryDigit() {
        try (var sales = new Sales(IDS)) {
            var lines = IntStream.range(0, 100_000)
                    .mapToObj("{\"id\": %d}\n"::formatted)
                    .collect(joining());
            var load = sales.define(JSONL, "", "");
            sales.bucket.put("a {1}", lines);
            load.sync();
            sales.bucket.put("b", lines + "{\"id\": 9007199254740993}");
            load.sync();

            assertThat(sales.rows("SELECT count(), max(id) FROM @.t")).containsExactly("200001|9007199254740993");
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

    @Test
    void createdTableHasItsLayoutAndGainsNewFields() {
        try (var sales = new Sales()) {
            sales.bucket.put("a", """
                    {"id": 1, "v": 1, "at": "2026-01-31T10:00:00+01:00", "geo": {"x": 1.5}, "big": 18446744073709551616}
                    {"id": 1, "v": 2, "at": "2026-01-31 12:00:00.5", "geo": null, "big": null}""");
            var load = sales.define(
                    JSONL,
                    CREATE
                            + ", engine: ReplacingMergeTree(v), order_by: id, partition_by: toYYYYMM(at), ttl: at + INTERVAL 50 YEAR",
                    "");
            load.sync();
            sales.bucket.put("b", "{\"id\": 2, \"v\": 1, \"at\": \"2026-02-01\", \"tags\": [\"new\"]}");
            load.sync();

            assertThat(sales.rows("SELECT * FROM @.t FINAL ORDER BY id"))
                    .containsExactly(
                            "1|2|2026-01-31 12:00:00.500000|{\"x\":null}|NULL|[]",
                            "2|1|2026-02-01 00:00:00.000000|{\"x\":null}|NULL|[\"new\"]");
            assertThat(sales.rows("SHOW CREATE TABLE @.t").getFirst())
                    .contains("PARTITION BY (toYYYYMM(at))", "TTL at + ", "`big` Nullable(Int128)");
        }
    }

    @Test
    void previewShowsRowsAndBadRecordsAndWritesNothing() {
        try (var sales = new Sales()) {
            sales.bucket.put("d/x.csv", "id,day\n1,2026-01-31\n2\n");

            var preview = sales.load.preview(sales.yaml(CSV, CREATE, "sql: SELECT id * 2 AS twice FROM source"));
            var api = Rig.tarn().api();
            var sample = api.call(
                    "POST", "/connections/files/preview", Map.of("path", sales.bucket.path(), "format", "csv"));

            assertThat(preview.source())
                    .containsExactly(
                            new Preview.Column("id", "Nullable(Int64)"), new Preview.Column("day", "Nullable(Date32)"));
            assertThat(preview.rows()).hasToString("[[2]]");
            assertThat(preview.badRecords())
                    .singleElement()
                    .satisfies(bad -> assertThat(bad.origin()).endsWith("x.csv, line 3"));
            assertThat(preview.createTable()).contains("`twice` Nullable(Int64)");
            assertThat(sample.get("rows")).hasToString("[[1,\"2026-01-31\"]]");
            assertThat(api.call("GET", "/connections/files/objects?path=" + sales.bucket.path(), null)
                            .toString())
                    .contains(sales.bucket.path() + "d/");
            assertThat(sales.tables()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                           | sql: SELECT file('x') AS id FROM source      | the function file is not allowed
            ``                                           | sql: SELECT id FROM source, file('x')        | the function file is not allowed
            ``                                           | sql: SELECT id FROM source) UNION (SELECT 1  | closes nothing
            ``                                           | sql: SELECT 1 AS id                          | reads FROM source
            ``                                           | sql: SELECT id FROM source WHERE             | Syntax error
            ``                                           | sql: SELECT idd AS id FROM source            | declare it in 'from.columns'
            ``                                           | sql: SELECT id AS other FROM source          | has no column for [other]
            ``                                           | sql: SELECT [id] AS id FROM source           | in the column 'id'
            ``                                           | sql: SELECT id FROM source, no.table         | there is no table no.table
            create: true, engine: Memory                 | ``                                           | has the engine Memory
            create: true, order_by: file('x')            | ``                                           | the function file is not allowed
            create: true, engine: ReplacingMergeTree     | ``                                           | would merge all rows into one
            """)
    void faultyDefinitionIsRefusedWithItsCause(String into, String more, String message) {
        try (var sales = new Sales(IDS)) {
            sales.bucket.put("x", "{\"id\": 1}");

            assertThatThrownBy(() -> sales.define(JSONL, into, more)).hasMessageContaining(message);
        }
    }

    @Test
    void pausedLoadWritesNothingAndWindowsFollowEachOther() {
        try (var sales = new Sales()) {
            sales.bucket.put("a", "{\"id\": 1}");
            var load =
                    sales.define(JSONL, CREATE, "sql: SELECT id, run_start() AS since, run_end() AS until FROM source");
            load.sync();
            assertThat(load.post("pause").state()).isEqualTo(State.PAUSED);
            sales.bucket.put("b", "{\"id\": 2}");
            assertThatThrownBy(load::sync).hasMessageContaining("is paused");
            assertThatThrownBy(() -> Rig.tarn().api().delete("connections", "files"))
                    .hasMessageContaining(load.name());
            load.post("resume");
            load.sync();

            assertThat(sales.rows("SELECT max(since) = min(until), min(since) < max(since), count() FROM @.t"))
                    .containsExactly("1|1|2");
            assertThat(load.get("runs").findValuesAsText("source"))
                    .containsExactly(sales.bucket.path() + "b", sales.bucket.path() + "a");
        }
    }

    @Test
    void assumedRoleSendsItsExternalIdAndWrongKeysAreRefusedUnshown() throws IOException {
        var api = Rig.tarn().api();
        try (var sales = new Sales(IDS);
                var sts = new Relay(URI.create(Rig.minio().endpoint()).getPort())) {
            var role = new HashMap<>(Bucket.connectionDefinition());
            role.putAll(
                    Map.of("role_arn", "arn:aws:iam::1:role/reader", "external_id", "ours-4711", "read_only", true));
            role.put("sts_endpoint", "http://127.0.0.1:" + sts.port());
            sts.loseTheAnswerTo("ExternalId=ours-4711");
            assertThat(api.put("connections", "role", role).toString())
                    .doesNotContain("ours-4711", Rig.minio().secretKey());
            sales.bucket.put("x", "{\"id\": 1}");

            assertThat(sales.load
                            .define(sales.yaml(JSONL, "", "").replace("files", "role"))
                            .sync()
                            .rows())
                    .isOne();
            assertThat(sts.lostAnswers()).isOne();
            var wrong = new HashMap<>(Bucket.connectionDefinition());
            wrong.put("secret_key", "not-the-key");
            assertThatThrownBy(() -> api.put("connections", "wrong", wrong))
                    .hasMessageContaining("SignatureDoesNotMatch")
                    .hasMessageNotContaining("not-the-key");
            assertThat(Rig.tarn().log()).doesNotContain(Rig.minio().secretKey(), "not-the-key");
        }
    }

    private static byte[] parquet(String query) throws IOException {
        try (var reply = new ClickHouse(Rig.clickHouse().settings()).open(query + " FORMAT Parquet", Map.of())) {
            return reply.readAllBytes();
        }
    }

    private static byte[] packed(String method, byte[] bytes) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(method, packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
