package io.tarn.e2e.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.ApiClient;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The SQL API. In these tests' SQL, {@code @} stands for the job's namespace and its dot. */
class SqlTest {
    private static final TarnProcess TARN = Rig.tarn();
    private static final Http HTTP = new Http(TARN);
    private static SourceDatabase shop;
    private static Job job;

    @BeforeAll
    static void copyTables() {
        shop = Rig.mysql().newDatabase("""
                CREATE TABLE empty_one (id INT PRIMARY KEY, `a b.c` TEXT);
                CREATE TABLE kinds (id INT PRIMARY KEY, big BIGINT, huge BIGINT UNSIGNED, exact DECIMAL(38,10), flag BIT(1), f FLOAT,
                  d DOUBLE, day DATE, at DATETIME(6), span TIME(3), doc JSON, raw VARBINARY(9), `we``ird "é.x` TEXT);
                INSERT INTO kinds VALUES (1, -9223372036854775808, 18446744073709551615, 1234567890123456789012345678.0123456780, 1, 0.1,
                  1e-300, '1900-01-01', '9999-12-31 23:59:59.999999', '-838:59:58.125', '[1]', x'ff00c3a9', 'a/"\\n😀');
                INSERT INTO kinds (id) VALUES (2);
                CREATE TABLE far (id INT PRIMARY KEY, due DATE);
                INSERT INTO far VALUES (1, '9999-12-31'), (2, '2020-01-01');
                CREATE TABLE old (id INT PRIMARY KEY, by_year DATE, by_month DATETIME, by_day DATE);
                INSERT INTO old VALUES (1, '1950-03-04', '1950-03-04', '1950-03-04'), (2, '2020-03-04', '2020-03-04', '2020-03-04'),
                  (3, '2200-03-04', '2200-03-04', '2200-03-04');
                CREATE TABLE swapped (id INT PRIMARY KEY, a INT, b INT);
                INSERT INTO swapped VALUES (1, 1, 100), (2, 2, 200);
                CREATE TABLE history (id INT PRIMARY KEY, v INT);
                INSERT INTO history VALUES (1, 1), (2, 2), (3, 3);
                CREATE TABLE checking (id INT PRIMARY KEY, balance INT);
                INSERT INTO checking VALUES (1, 500), (2, 500);
                CREATE TABLE savings LIKE checking;
                INSERT INTO savings SELECT * FROM checking""");
        job = TARN.replicate(
                shop,
                Map.of(
                        "tables",
                        Map.of("old", Map.of("partition", "/{by_year, year}/{by_month, month}/{by_day, day}"))));
        job.sync();
    }

    @AfterAll
    static void deleteJob() {
        job.close();
    }

    @Test
    void everyTypeKeepsItsValueInJson() {
        assertThat(HTTP.sql(Map.of("sql", named("SELECT * FROM @kinds ORDER BY id")))
                        .body())
                .contains("{\"name\":\"we`ird \\\"é.x\",\"type\":\"Nullable(String)\"}")
                .endsWith("""
                        "rows":[[1, -9223372036854775808, "18446744073709551615", "1234567890123456789012345678.0123456780", true, 0.1, \
                        1e-300, "1900-01-01", "9999-12-31 23:59:59.999999", "-838:59:58.125", "[1]", "\\udcff\\u0000é", "a/\\"\\n😀"],\
                        [2, null, null, null, null, null, null, null, null, null, null, null, null]]}""");
    }

    @Test
    void anEmptyTableHasItsColumnsAndNoRows() {
        var rows = TARN.api().sql(named("SELECT * FROM @empty_one"));
        assertThat(rows.columns()).extracting(ApiClient.Column::name).containsExactly("id", "a b.c");
        assertThat(rows.rows()).isEmpty();
    }

    @Test
    void noFormOfQuerySeesHalfATransaction() {
        var totals = List.of(
                "SELECT sum(balance) FROM (SELECT balance FROM @checking UNION ALL SELECT balance FROM @savings)",
                "SELECT sum(c.balance + s.balance) FROM @checking c JOIN @savings AS s USING (id)",
                "SELECT sum(@checking.balance + savings.balance) FROM @checking, @savings WHERE checking.id = savings.id",
                "WITH c AS (SELECT sum(balance) AS n FROM @checking) SELECT n + (SELECT sum(balance) FROM @savings) FROM c",
                "SELECT 1000 * count() FROM @checking WHERE (id, 1000 - balance) IN (SELECT id, balance FROM @savings)",
                "SELECT 1000 * count() FROM @checking AS a JOIN @checking AS b ON a.id = b.id WHERE a.balance = b.balance",
                "SELECT 1000 * count() FROM @savings WHERE (id, balance) IN @savings");
        var transfers = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 30; round++) {
                shop.execute(
                        "BEGIN; UPDATE checking SET balance = balance - id; UPDATE savings SET balance = balance + id; COMMIT");
                job.sync();
            }
        });
        while (!transfers.isDone()) {
            totals.parallelStream()
                    .forEach(sql -> assertThat(value(sql)).as(sql).isEqualTo("2000"));
        }
        transfers.join();
        assertThat(value("SELECT sum(balance) FROM @savings")).isEqualTo("1090");
    }

    @Test
    void eachTableTravelsInTimeByItselfAndCountsLeaveOutDeletedRows() {
        var first = TARN.api()
                .sql(
                        "SELECT snapshot_id, committed_at FROM tarn.snapshots WHERE is_current AND namespace || '.' || table = '%s'"
                                .formatted(job.lakeTable("history")))
                .text()
                .getFirst();
        var time = LocalDateTime.parse(first.getLast().replace(' ', 'T')).toInstant(ZoneOffset.UTC);
        assertThat(value("SELECT count() FROM @history WHERE v < 3")).isEqualTo("2");
        shop.execute("DELETE FROM history WHERE id = 1; ALTER TABLE history ADD w INT");
        job.sync();

        assertThat(value("SELECT count() FROM @history")).isEqualTo("2");
        assertThat(value("SELECT id FROM @history ORDER BY v LIMIT 1")).isEqualTo("2");
        for (String asOf : List.of(
                "SYSTEM_VERSION AS OF " + first.getFirst(),
                "SYSTEM_TIME AS OF '" + first.getLast() + "'",
                "SYSTEM_TIME AS OF TIMESTAMP '" + OffsetDateTime.ofInstant(time, ZoneOffset.ofHours(-7)) + "'",
                "SYSTEM_TIME AS OF " + BigDecimal.valueOf(time.toEpochMilli(), 3))) {
            assertThat(value("SELECT was.id FROM @history FOR " + asOf
                            + " AS was LEFT JOIN @history ON was.id = history.id WHERE history.v IS NULL"))
                    .isEqualTo("1");
        }
        assertThatThrownBy(() -> value("SELECT 1 FROM @history FOR SYSTEM_TIME AS OF '2001-01-01'"))
                .hasMessageContaining("no snapshot from 2001-01-01");
    }

    @Test
    void aFilterFindsRowsAfterTwoColumnsSwapNames() {
        shop.execute(
                "ALTER TABLE swapped RENAME COLUMN a TO b, RENAME COLUMN b TO a; INSERT INTO swapped VALUES (3, 3, 300)");
        job.sync();
        assertEverywhere("SELECT sum(id) FROM @swapped WHERE a >= 100", "6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"by_year", "by_month", "by_day"})
    void aFilterFindsPartitionsBefore1970AndAfter2149(String column) {
        assertEverywhere("SELECT sum(id) FROM @old WHERE %s > '1940-01-01'".formatted(column), "6");
        assertEverywhere("SELECT sum(id) FROM @old WHERE %s IN ('1950-03-04', '2200-03-04')".formatted(column), "4");
    }

    @Test
    void datesAreTrueOrRefusedButNeverClamped() {
        assertEverywhere("SELECT min(toStartOfMonth(by_day)) FROM @old", "1950-03-01");
        assertThat(value("SELECT max(toDate(at)) FROM @kinds")).isEqualTo("9999-12-31");
        assertThat(value("SELECT concat(toDate('1950-01-02'), DATE '9999-01-02', '1000-01-02'::Date32)"))
                .isEqualTo("1950-01-029999-01-021000-01-02");
        assertThat(value("SELECT concat(toDateTime('1960-01-02 03:04:05', 'UTC'), 0 ? NULL : toDate('1960-01-02'))"))
                .isEqualTo("1960-01-02 03:04:051960-01-02");
        assertThatThrownBy(() -> value("SELECT CAST('1960-01-01' AS Nullable(Date))"))
                .hasMessageContaining("Date");
        assertThatThrownBy(() -> value("SELECT due FROM @far"))
                .hasMessageContainingAll("column 'due'", "9999-12-31", "type string");
        assertThat(HTTP.asBiTool(named("SELECT due FROM @far"))).contains("out of allowed Date32 range", "column: due");
        assertThat(value("SELECT sum(id) FROM @far")).isEqualTo("3");
    }

    @Test
    void uuidsOfAnotherEnginesTableAreFoundAndItsTimesAreRefused() {
        Commands.run(Python.against(TARN, "-c", """
                import datetime, os, uuid, pyarrow
                from pyiceberg.catalog.rest import RestCatalog
                from pyiceberg.schema import Schema
                from pyiceberg.types import NestedField, TimeType, UUIDType
                catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"])
                catalog.create_namespace("outside")
                table = catalog.create_table("outside.t", Schema(NestedField(1, "u", UUIDType()), NestedField(2, "at", TimeType())))
                row = {"u": uuid.UUID("01234567-89ab-cdef-0123-456789abcde0").bytes, "at": datetime.time(1, 2, 3, 4)}
                table.append(pyarrow.Table.from_pylist([row], table.schema().as_arrow()))
                """)).succeeded();
        assertEverywhere("SELECT count() FROM outside.t WHERE u = '01234567-89ab-cdef-0123-456789abcde0'", "1");
        assertThatThrownBy(() -> value("SELECT at FROM outside.t"))
                .hasMessageContaining("column 'at' of outside.t has the type time");
    }

    @Test
    void resultsComeInEachFormatAndParametersStayValues() {
        var text = "'); \\N\t\"x\n";
        var query = Map.of(
                "sql",
                "SELECT {text:String} AS t, {list:Array(String)}[1] AS l",
                "parameters",
                Map.of("text", text, "list", List.of(text)));
        assertThat(HTTP.sql(with(query, "format", "jsonl")).body())
                .isEqualTo("{\"t\":%1$s,\"l\":%1$s}\n".formatted(Json.write(text)));
        assertThat(HTTP.sql(with(query, "format", "csv")).body())
                .isEqualTo("\"t\",\"l\"\n\"%1$s\",\"%1$s\"\n".formatted(text.replace("\"", "\"\"")));
        assertThat(HTTP.sql(with(query, "format", "parquet")).body())
                .startsWith("PAR1")
                .endsWith("PAR1");
        var digits = "1.12345678901234567891";
        assertThat(HTTP.sql(Map.of(
                                "sql", "SELECT {d:Decimal(38, 20)}", "parameters", Map.of("d", new BigDecimal(digits))))
                        .body())
                .contains('"' + digits + '"');
        assertThat(TARN.api().sql("SELECT number, 'é' FROM numbers(100000)").rows())
                .hasSize(100_000);
    }

    @Test
    void limitsEndAQuery() {
        var endless = Map.of("sql", "SELECT uniqExact(number) FROM system.numbers");
        assertThat(HTTP.sql(with(endless, "timeout", "50ms")).body()).contains("TIMED_OUT");
        assertThat(HTTP.sql(with(endless, "max_memory_mib", 20)).body()).contains("TOO_LARGE", "MEMORY_LIMIT_EXCEEDED");
        assertThat(HTTP.sql(Map.of("sql", "SELECT * FROM numbers(11)", "max_rows", 10))
                        .body())
                .contains("TOO_LARGE", "max_rows");
    }

    @Test
    void aLateFailureIsAProblemInJsonAndBreaksAStream() {
        var query = Map.of("sql", "SELECT number, throwIf(number = 900000, 'late trouble') FROM numbers(1000000)");
        var whole = HTTP.sql(query);
        assertThat(whole.statusCode()).isEqualTo(400);
        assertThat(whole.body()).contains("late trouble");

        var received = new ByteArrayOutputStream();
        assertThatThrownBy(() -> HTTP.sql(
                                with(query, "format", "csv"),
                                BodyHandlers.ofByteArrayConsumer(part -> part.ifPresent(received::writeBytes)))
                        .join())
                .hasCauseInstanceOf(IOException.class);
        assertThat(received.toString(UTF_8).lines().toList().getLast())
                .startsWith("{")
                .contains("late trouble");
    }

    @Test
    void aQueryEndsWhenItsClientLeaves() {
        var running = "SELECT 1 FROM system.processes WHERE query LIKE 'SELECT sum(sleepEachRow%'";
        var call = HTTP.sql(
                Map.of("sql", "SELECT sum(sleepEachRow(0.01)) FROM system.numbers SETTINGS max_block_size = 1"),
                BodyHandlers.discarding());
        await().until(() -> HTTP.clickHouseAdmin().rows(running).size() == 1);
        call.cancel(true);
        await().until(() -> HTTP.clickHouseAdmin().rows(running).isEmpty());
    }

    @Test
    void tablesCanBeListedAndDescribed() {
        assertThat(column("SHOW TABLES")).contains(job.lakeTable("kinds"), "tarn.layers");
        assertThat(column("SHOW TABLES FROM " + job.lakeTable("").replace(".", "") + " LIKE 's%'"))
                .containsExactly("savings", "swapped");
        assertThat(column("DESCRIBE TABLE @far")).containsExactly("id", "due");
        assertThat(value("SELECT sum(records) FROM tarn.files WHERE namespace || '.' || table = '@far'"))
                .isEqualTo("2");
        assertThat(column("SELECT name FROM tarn.jobs")).contains(job.name());
        assertThat(value("SELECT definition FROM tarn.connections WHERE name = '" + job.name() + "'"))
                .contains("127.0.0.1")
                .doesNotContain("\"password\":"
                        + Json.write(shop.server().connectionDefinition().get("password")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT FROM WHERE                                   | INVALID_SQL
            SELECT 1; SELECT 2                                  | more than one statement
            SELECT 1 FORMAT CSV                                 | FORMAT clause
            SELECT * FROM nowhere.nothing                       | no table nowhere.nothing
            SELECT * FROM @nothing                              | UNKNOWN_TABLE
            SELECT nope FROM @far                               | UNKNOWN_COLUMN
            SELECT _row_number FROM @far WHERE id = 1           | UNKNOWN_COLUMN
            DROP TABLE @far                                     | read-only
            WITH 1 AS x INSERT INTO FUNCTION null('x Int8') SELECT x | read-only
            SELECT `FILE` /* */ ('/etc/hosts')                  | function file
            SELECT * APPLY(file) FROM (SELECT '/etc/hosts')     | function file
            SELECT arrayMap(file, ['/etc/hosts'])               | function file
            SELECT * FROM file('/etc/hosts', LineAsString)      | function file
            SELECT * FROM merge('^gold', '')                    | function merge
            SELECT * FROM _tarn_lake.`a.b`                      | database _tarn_lake
            SELECT 1 SETTINGS max_threads = 1, session_timezone = 'CET' | setting session_timezone
            """)
    void badOrUnsafeSqlIsRefused(String sql, String why) {
        assertThatThrownBy(() -> value(sql)).hasMessageContaining(why);
    }

    @Test
    void theBiLoginReadsNoSecretAndWritesNothing() {
        value("SELECT count() FROM @far");
        for (Path secret : List.of(
                TARN.clickHouseFolder().resolve("password"),
                TARN.clickHouseFolder().resolve("data/metadata/_tarn_lake.sql"),
                TARN.home().resolve("secret-key"))) {
            assertThat(secret).exists();
            assertThat(HTTP.asBiTool("SELECT file('" + secret + "')")).contains("Permission denied");
        }
        assertThat(HTTP.asBiTool("SHOW CREATE DATABASE _tarn_lake"))
                .contains("[HIDDEN]")
                .doesNotContain("Bearer");
        assertThat(HTTP.asBiTool("CREATE DATABASE mine")).contains("ACCESS_DENIED");
    }

    /** The view that BI tools read follows a commit by a moment. */
    private static void assertEverywhere(String sql, String expected) {
        assertThat(value(sql)).isEqualTo(expected);
        await().pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(HTTP.asBiTool(named(sql))).isEqualTo(expected));
    }

    private static Map<String, ?> with(Map<String, ?> request, String field, Object value) {
        var more = new HashMap<String, Object>(request);
        more.put(field, value);
        return more;
    }

    private static String value(String sql) {
        return column(sql).getFirst();
    }

    private static List<String> column(String sql) {
        return TARN.api().sql(named(sql)).text().stream().map(List::getFirst).toList();
    }

    private static String named(String sql) {
        return sql.replace("@", job.lakeTable(""));
    }
}
