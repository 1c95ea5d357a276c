package io.tarn.e2e.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text that ClickHouse alone would clamp when it makes a date of it. */
class FarDatesTest {
    private static final Map<String, Object> PARAMETERS = Map.of(
            "early",
            "1800-01-01",
            "old",
            "1950-01-01",
            "days",
            List.of("1000-01-01", "2020-01-01"),
            "seconds",
            1700000000);
    private static Job job;

    @BeforeAll
    static void copyTable() {
        job = Rig.tarn().replicate(Rig.mysql().newDatabase("""
                CREATE TABLE t (id INT PRIMARY KEY, txt VARCHAR(30), day DATE, at DATETIME);
                INSERT INTO t VALUES (1, '1800-01-01', '1900-01-01', '1800-01-01'), (2, '2020-02-02', '2020-02-02', '2020-02-02'),
                  (3, '9999-12-31 10:00:00', '2299-12-31', '9999-12-31'), (4, NULL, NULL, NULL)"""));
        job.sync();
    }

    @AfterAll
    static void deleteJob() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT toDate(txt) FROM @t ORDER BY id                                   | 1800-01-01 2020-02-02 9999-12-31 NULL
            SELECT toDate32OrNull(txt) FROM @t ORDER BY id                           | 1800-01-01 2020-02-02 9999-12-31 NULL
            SELECT toDateOrNull('no date')                                           | NULL
            SELECT toDate(txt) AS txt FROM @t WHERE id < 3 GROUP BY txt ORDER BY txt | 1800-01-01 2020-02-02
            SELECT toYear(toDate(t.txt)) FROM @t GROUP BY toDate(t.txt) ORDER BY 1   | 1800 2020 9999 NULL
            SELECT toDate((SELECT min(txt) FROM @t))                                 | 1800-01-01
            SELECT arrayMap(x -> toDate(x), [txt])[1] FROM @t WHERE id = 1           | 1800-01-01
            SELECT toDate(id + 18999) FROM @t WHERE id = 1                           | 2022-01-08
            SELECT toDate(1 - 1)                                                     | 1970-01-01
            SELECT CAST(txt AS Date) FROM @t WHERE id = 2                            | 2020-02-02
            SELECT CASE WHEN id = 2 THEN txt END::Date FROM @t WHERE id = 2          | 2020-02-02
            SELECT toDateTime(txt, 'Asia/Tokyo') FROM @t WHERE id = 2                | 2020-02-02 00:00:00
            SELECT id FROM @t WHERE day > '1800-01-01' ORDER BY id                   | 1 2 3
            SELECT id FROM @t WHERE '9999-01-01' > t.day ORDER BY id                 | 1 2 3
            SELECT id FROM @t WHERE day IN ('1000-01-01', '2020-02-02')              | 2
            SELECT id FROM @t WHERE day NOT BETWEEN '1000-01-01' AND '1800-01-01' AND id < 3 ORDER BY id | 1 2
            SELECT id FROM @t WHERE day + INTERVAL 1 DAY <= '2300-01-01' AND id = 3  | 3
            SELECT id FROM @t WHERE toDate(at) = '9999-12-31'                        | 3
            SELECT id FROM @t WHERE at IN ('9999-12-31') OR txt = '1800-01-01' ORDER BY id | 1 3
            SELECT id FROM @t WHERE txt IN ('1800-01-01') AND now() > '1950-01-01'   | 1
            SELECT max(day) AS m FROM @t WHERE id < 3 HAVING m < '9999-12-31'        | 2020-02-02
            SELECT toDate(max(txt)) FROM @t HAVING min(txt) = {early:String}         | 9999-12-31
            SELECT toDate(max(id)) FROM @t                                           | 1970-01-05
            SELECT count() FROM @t WHERE (SELECT max(day) FROM @t) < '9999-12-31'    | 4
            SELECT id FROM @t WHERE arrayExists(x -> x = {early:String}, [txt])      | 1
            SELECT arrayJoin([txt]) AS x FROM @t WHERE x = {early:String}            | 1800-01-01
            SELECT count() FROM @t WHERE day = {early:String}                        | 0
            SELECT CAST([txt] AS Array(Date))[1] FROM @t WHERE id = 2                | 2020-02-02
            SELECT CAST((txt, '1950-01-01') AS Tuple(String, Date32)).2 FROM @t WHERE id = 1 | 1950-01-01
            SELECT id FROM @t WHERE day IN CAST(['2020-02-02'] AS Array(Date))       | 2
            SELECT id FROM @t WHERE day > today() - INTERVAL 200 YEAR ORDER BY id    | 1 2 3
            SELECT id FROM @t WHERE day > CURRENT_DATE - INTERVAL 200 YEAR ORDER BY id | 1 2 3
            SELECT id FROM @t WHERE at > now() - INTERVAL 300 YEAR ORDER BY id       | 1 2 3
            SELECT id FROM @t WHERE at > date_sub(YEAR, 300, now()) ORDER BY id      | 1 2 3
            SELECT toYear(toStartOfMonth(now()) + INTERVAL 900 YEAR) > 2900          | 1
            SELECT toTypeName(now('Asia/Tokyo') - INTERVAL 1 DAY) LIKE '%Tokyo%'     | 1
            SELECT toTypeName(now()) = 'DateTime' AND today() - yesterday() < 3      | 1
            SELECT toYear(today() - 40000) < 1970                                    | 1
            SELECT toUnixTimestamp(day) FROM @t WHERE id = 2                         | 1580601600
            SELECT toUnixTimestamp(max(txt)) + toUnixTimestamp(max(at)) FROM @t WHERE id = 2 | 3161203200
            SELECT FROM_UNIXTIME(id, '%F') FROM @t WHERE id = 2                      | 1970-01-01
            SELECT toDateTime(id + 0.5) FROM @t WHERE id = 2                         | 1970-01-01 00:00:02
            SELECT changeYear(day, 1950) FROM @t WHERE id = 2                        | 1950-02-02
            SELECT JSONExtract(toJSONString([txt]), 1, 'Date') FROM @t WHERE id = 2  | 2020-02-02
            SELECT date FROM values('date Date32', '1950-01-01')                     | 1950-01-01
            SELECT {early:Date}                                                      | 1800-01-01
            SELECT {days:Array(Nullable(Date32))}[1]                                 | 1000-01-01
            SELECT {seconds:DateTime('UTC')}                                         | 2023-11-14 22:13:20
            """)
    void aDateIsTrue(String sql, String values) {
        assertThat(answer(sql)
                        .path("rows")
                        .valueStream()
                        .map(row -> row.get(0).asText("NULL"))
                        .collect(joining(" ")))
                .as("%s", answer(sql))
                .isEqualTo(values);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CAST(txt AS Nullable(Date32))",
                "CAST(txt, 'Nullable(DateTime)')",
                "t.txt::Nullable(Date)",
                "CAST([txt] AS Array(Nullable(Date32)))",
                "['1000-01-01']::Array(Date32)",
                "CAST(('1000-01-01', '1000-01-01'), 'Tuple(String, Date)')",
                "toDateTime(txt)",
                "toDateOrZero(txt)",
                "toDateTime64OrNull(txt, 0)",
                "parseDateTimeBestEffort(txt)",
                "day < '9999-12-31'",
                "toUnixTimestamp(day)",
                "toUnixTimestamp(txt)",
                "toRelativeDayNum(at)",
                "fromUnixTimestamp(-id)",
                "toDateTime(-id)",
                "toDate(id * 1700000000000)",
                "CAST(-id AS Nullable(Date))",
                "changeYear(day, 2400)",
                "JSONExtract(toJSONString([txt]), 1, 'Nullable(Date32)')",
                "(SELECT d FROM values('d Date', '1950-01-01'))",
                "(SELECT d FROM format(CSV, 'd Date32', '1800-01-01'))",
                "makeDate(1949 + id, 1, 1)"
            })
    void orElseRefusedWithTheRemedy(String conversion) {
        assertThat(answer("SELECT " + conversion + " FROM @t WHERE id < 4")
                        .path("detail")
                        .asText())
                .contains("would clamp", "toDateTime64");
    }

    @Test
    void aParameterThatItsTypeCannotHoldIsRefused() {
        assertThat(answer("SELECT {old:DateTime}").path("detail").asText()).contains("out of bounds of type DateTime");
    }

    @Test
    void aColumnIsNamedAsItWasWritten() {
        assertThat(answer("SELECT toDate(txt), day < '9999-01-01', at::Nullable(Date32) AS c FROM @t WHERE id = 2")
                        .findValuesAsText("name"))
                .containsExactly("toDate(txt)", "day < '9999-01-01'", "c");
    }

    private static JsonNode answer(String sql) {
        var request = Map.of("sql", sql.replace("@", job.lakeTable("")), "parameters", PARAMETERS);
        return Json.read(new Http(Rig.tarn()).sql(request).body(), JsonNode.class);
    }
}
