package io.tarn.e2e.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.load.LoadStatus.State;
import io.tarn.common.load.Preview;
import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load from its definition and preview to its pauses and dead letters. */
class LoadLifeCycleTest {
    private static final String JSONL = "format: jsonl";
    private static final String CSV = "format: csv";
    private static final String CREATE = "create: true";
    private static final String IDS = "CREATE TABLE @.t (id Int64) ORDER BY id";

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
}
