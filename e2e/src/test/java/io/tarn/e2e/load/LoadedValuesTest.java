package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Each case is a field of one record, and a column that it either reaches exactly or is refused by. */
class LoadedValuesTest {
    private static final String REFUSED = "refused";

    /** A type, a JSON value and what the column then holds. */
    private static final String FROM_TEXT = """
            UInt8 | 255 | 255
            UInt8 | 300 | refused
            UInt8 | -1 | refused
            UInt8 | true | 1
            Int64 | " 3.0" | 3
            Int64 | 1.5 | refused
            Int64 | 9223372036854775808 | refused
            UInt64 | 18446744073709551615 | 18446744073709551615
            Int128 | 999999999999999999999999999999999999999999 | refused
            Float64 | 0.1 | 0.1
            Float64 | 1e999 | refused
            Float32 | 1e-60 | refused
            Float64 | "1,5" | refused
            Decimal(38, 18) | 12345678901234567890.123456789012345678 | 12345678901234567890.123456789012345678
            Decimal(5, 2) | 1.230 | 1.23
            Decimal(5, 2) | 1e2 | 100
            Decimal(5, 2) | 1.239 | refused
            Decimal(5, 2) | 1234.5 | refused
            Decimal(5, 2) | 1e-9 | refused
            Decimal(5, 2) | "-" | refused
            Date | "2149-06-06" | 2149-06-06
            Date | "2149-06-07" | refused
            Date | "1969-12-31" | refused
            Date | "2023-02-30" | refused
            Date | "2023-05-00" | refused
            DateTime | "2023-00-01 10:00:00" | refused
            Date | "01/02/2024" | refused
            Date | "2024-01-02 10:00:00" | refused
            Date32 | "1900-01-01" | 1900-01-01
            Date32 | "9999-12-31" | refused
            DateTime | "2024-01-02T10:00:00+02:00" | 2024-01-02 08:00:00
            DateTime | 1700000000 | 2023-11-14 22:13:20
            DateTime | "2024-01-02 24:00:00" | refused
            DateTime | "2024-13-02T10:00:00Z" | refused
            DateTime | "2024-01-32 10:00:00" | refused
            DateTime | "1969-12-31 23:59:59" | refused
            DateTime | "2024-01-02 10:00:00.5" | refused
            DateTime | "2200-01-01 00:00:00" | refused
            DateTime('Europe/Berlin') | "2024-01-02T10:00:00Z" | 2024-01-02 11:00:00
            DateTime('Europe/Berlin') | "2024-03-31 02:30:00" | refused
            DateTime('Europe/Berlin') | "2024-03-31 03:00" | 2024-03-31 03:00:00
            DateTime('Europe/Berlin') | "2024-03-31T02:30Z" | 2024-03-31 04:30:00
            DateTime('Europe/Berlin') | "2024-03-31T02:30:00-01:00" | 2024-03-31 05:30:00
            DateTime('Europe/Berlin') | "2024-10-27 02:30:00" | 2024-10-27 02:30:00
            DateTime('Europe/Berlin') | 1700000000 | 2023-11-14 23:13:20
            DateTime64(3, 'America/New_York') | "2024-03-10 02:00:00.125" | refused
            DateTime64(3, 'America/New_York') | "2024-03-10 01:59:59.999" | 2024-03-10 01:59:59.999
            DateTime64(3) | 1700000000123 | 2023-11-14 22:13:20.123
            DateTime64(3) | "9999-12-31 23:59:59" | 9999-12-31 23:59:59.000
            DateTime64(9) | "2300-01-01 00:00:00" | refused
            String | 1.10 | 1.10
            String | {"a": [1]} | {"a": [1]}
            String | null | refused
            Nullable(Int8) | null | null
            LowCardinality(Nullable(String)) | "" |\s
            FixedString(2) | "abc" | refused
            Enum('a' = 1, 'b' = 2) | "b" | b
            Enum('a' = 1, 'b' = 2) | "c" | refused
            Bool | 5 | refused
            Bool | false | false
            UUID | "zzzzzzzz-zzzz-zzzz-zzzz-zzzzzzzzzzzz" | refused
            IPv4 | "1.2.3.400" | refused
            Array(UInt8) | [1, 2] | [1,2]
            Array(UInt8) | [1, 256] | refused
            Array(UInt8) | [1, null] | refused
            Array(UInt8) | 1 | refused
            Map(UInt8, Array(Int8)) | {"1": [2]} | {1:[2]}
            Map(String, Int8) | {"k": 128} | refused
            Map(String, Int8) | {"k": 1, "k": 2} | refused
            Map(UInt8, Int8) | {"1": 1, "01": 2} | refused
            Tuple(a Int8) | {"a": 1, "a": 2} | refused
            JSON | {"a": 1, "a": 2} | refused
            Tuple(a Int8, b Nullable(String)) | {"a": 1} | (1,NULL)
            Tuple(a Int8, b String) | {"a": 1000, "b": ""} | refused
            JSON | {"a": 1} | {"a":1}
            """;

    /** A type, an expression and what the column then holds. */
    private static final String FROM_SQL = """
            UInt8 | toInt64(256) | refused
            Int8 | toDecimal64(1.5, 1) | refused
            Int8 | 2.0 | 2
            Float32 | toInt64(16777217) | refused
            Decimal(5, 2) | 0.29 | 0.29
            Decimal(5, 2) | 3 * 19.99 | 59.97
            Decimal(5, 2) | 1 / 3 | refused
            Decimal(5, 2) | toDecimal64(1234.5, 2) | refused
            Date | toDate32('1900-01-01') | refused
            DateTime | toDateTime64('2024-01-02 10:00:00', 6, 'Asia/Tokyo') | 2024-01-02 01:00:00
            DateTime | toDateTime64('2200-01-01 00:00:00', 6) | refused
            Array(Int8) | '[1, 2]' | [1,2]
            Array(Int8) | '[1, 2' | refused
            Tuple(a Int8) | '{"a": 1, "a": 2}' | refused
            Tuple(a Int8) | CAST((1, 2), 'Tuple(a Int8, b Int8)') | refused
            """;

    @Test
    void textReachesItsColumnExactlyOrIsRefused() {
        assertCases(FROM_TEXT, value -> "{\"v\": %s}".formatted(value), _ -> "SELECT v FROM source");
    }

    @Test
    void resultReachesItsColumnExactlyOrIsRefused() {
        assertCases(FROM_SQL, _ -> "{\"v\": 1}", value -> "SELECT materialize(%s) AS v FROM source".formatted(value));
    }

    @Test
    void localTimeThatTheClocksSkipStopsTheLoad() {
        try (var sales = new Sales("CREATE TABLE @.t (v DateTime('Europe/Berlin')) ORDER BY ()")) {
            sales.bucket.put("x", "{\"v\": \"2024-03-31 02:30:00\"}");
            var load = sales.define("format: jsonl", "", "");

            assertThatThrownBy(load::sync).hasMessageContainingAll("BAD_RECORD", "line 1", "clocks skip");
            assertThat(sales.rows("SELECT * FROM @.t")).isEmpty();
        }
    }

    @Test
    void defaultsStandInForNullsOfEveryType() {
        try (var sales = new Sales("""
                CREATE TABLE @.t (n Nullable(Int8), s String, d Date, e Enum('a' = 1), u UUID, x Decimal(5, 2), a Array(Int8), b Array(Int8),
                m Map(String, Int8), t Tuple(a Int8, b Array(String))) ORDER BY ()""")) {
            sales.bucket.put("x", """
                    {"n": null, "s": null, "d": null, "e": null, "u": null, "x": null, "a": null, "b": [null], "m": {"k": null}, "t": null}""");
            sales.define("format: jsonl", "", "nulls: defaults").sync();

            assertThat(sales.rows("SELECT toString(tuple(*)) FROM @.t"))
                    .containsExactly(
                            "(0,'','1970-01-01','a','00000000-0000-0000-0000-000000000000',0,[],[0],{'k':0},(0,[]))");
        }
    }

    @Test
    void createdColumnsAreNotNullableUnderDefaults() {
        try (var sales = new Sales()) {
            sales.bucket.put("x", "{\"n\": 1, \"a\": [{\"b\": 1}], \"z\": null}\n{\"a\": [{}]}");
            sales.define("format: jsonl", "create: true", "nulls: defaults").sync();

            assertThat(
                            sales.rows(
                                    "SELECT toTypeName(tuple(*)) LIKE '%Nullable%', toString(tuple(*)) FROM @.t ORDER BY n LIMIT 1"))
                    .containsExactly("0|(0,[(0)],'')");
        }
    }

    private static void assertCases(String cases, UnaryOperator<String> record, UnaryOperator<String> sql) {
        var outcomes = new ArrayList<String>();
        try (var sales = new Sales()) {
            for (String line : cases.lines().toList()) {
                var parts = line.split(" \\| ", -1);
                sales.execute("CREATE OR REPLACE TABLE @.t (v %s) ORDER BY ()".formatted(parts[0]));
                sales.bucket.put("x", record.apply(parts[1]));
                var preview = sales.load.preview(sales.yaml("format: jsonl", "", "sql: >\n  " + sql.apply(parts[1])));
                outcomes.add(String.join(
                        " | ",
                        parts[0],
                        parts[1],
                        preview.badRecords().isEmpty() ? loaded(sales, sql.apply(parts[1])) : REFUSED));
            }
        }
        assertThat(outcomes).containsExactlyElementsOf(cases.lines().toList());
    }

    private static String loaded(Sales sales, String sql) {
        try (var load = sales.define("format: jsonl", "", "sql: >\n  " + sql)) {
            load.sync();
            return sales.rows("SELECT ifNull(toString(v), 'null') FROM @.t").getFirst();
        }
    }
}
