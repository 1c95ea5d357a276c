package io.tarn.e2e.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.job.JobStatus;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each value reaches the lake once by snapshot and once by binlog, and must equal MySQL's both times. */
class ValuesTest {
    private static final int COLUMNS_PER_TABLE = 25;

    private final Dice dice = new Dice();
    private final RandomValues values = new RandomValues(dice);
    private final SourceDatabase source = Rig.mysql().newDatabase();

    @Test
    void randomAndBoundaryValuesOfEveryTypeArriveExactly() throws Exception {
        var types = RandomTypes.all();
        for (int from = 0; from < types.size(); from += COLUMNS_PER_TABLE) {
            createAndFill("types" + from, types.subList(from, Math.min(types.size(), from + COLUMNS_PER_TABLE)));
        }
        if (Mysql.isMariadb()) {
            source.execute("SET GLOBAL mysql56_temporal_format = OFF");
            createAndFill(
                    "old_formats",
                    types.stream().filter(type -> type.contains("TIME")).toList());
            source.execute("SET GLOBAL mysql56_temporal_format = ON");
            createAndFill("hashed", List.of("INT", "TEXT UNIQUE", "BLOB UNIQUE"));
        }
        assertBothWaysAreExact();
    }

    @Test
    void everyCharacterOfEveryCharacterSetArrivesAsMysqlConvertsIt() throws Exception {
        source.execute("""
                CREATE TABLE bytes (b INT PRIMARY KEY);
                INSERT INTO bytes WITH RECURSIVE n(b) AS (SELECT 0 UNION ALL SELECT b + 1 FROM n WHERE b < 255) SELECT b FROM n;
                CREATE TABLE unicode (page INT PRIMARY KEY, chars TEXT CHARSET utf8mb4);
                SET group_concat_max_len = 100000;
                INSERT INTO unicode SELECT high.b, GROUP_CONCAT(
                    CHAR(IF(high.b BETWEEN 0xD8 AND 0xDF, 4900, 256) * high.b + low.b USING utf32) SEPARATOR '')
                  FROM bytes high, bytes low GROUP BY high.b
                """);
        for (var set : source.query(
                "SELECT character_set_name, maxlen FROM information_schema.character_sets WHERE character_set_name <> 'binary'")) {
            createAndFillText(set.get(0), Integer.parseInt(set.get(1)));
        }
        source.execute("DROP TABLE bytes, unicode");
        assertBothWaysAreExact();
    }

    @Test
    void jsonEditedInPlaceOrLoggedAsDiffsArrivesAsMysqlPrintsIt() throws Exception {
        source.execute("CREATE TABLE docs (id INT AUTO_INCREMENT PRIMARY KEY, j JSON, k JSON)");
        try (var session = new Session(source);
                var job = Rig.tarn().replicate(source)) {
            job.sync();
            session.run(RandomValues.LAX);
            for (int row = 0; row < 40; row++) {
                session.run("INSERT IGNORE INTO docs (j, k) VALUES (%s, %s)"
                        .formatted(values.jsonContainer(3), values.jsonContainer(1)));
            }
            for (var settings : List.of(
                    "binlog_row_value_options = ''",
                    "binlog_row_value_options = PARTIAL_JSON",
                    "binlog_row_image = MINIMAL")) {
                session.attempt("SET " + settings);
                for (int edit = 0; edit < Dice.rounds(60); edit++) {
                    session.run(
                            RandomValues.LAX,
                            "UPDATE IGNORE docs SET j = %s, k = %s WHERE id %% 3 = %d"
                                    .formatted(values.jsonEdit("j"), values.jsonEdit("k"), edit % 3));
                }
                assertNoReloads(ExactComparison.assertLakeEqualsMysql(job));
            }
        }
    }

    @Test
    void defaultsThatAMinimalRowImageLeavesOutAreFilledIn() throws Exception {
        var columns = """
                (id INT PRIMARY KEY, a INT DEFAULT -3, b BIGINT UNSIGNED DEFAULT 18446744073709551615, c DECIMAL(6,2) DEFAULT 1.555,
                 d VARCHAR(9) DEFAULT 'it''s é', e CHAR(4) DEFAULT 'NULL', f ENUM('x', 'y') DEFAULT 'y', g SET('x') DEFAULT '', h TEXT,
                 i DATE DEFAULT '2001-02-03', j DATETIME(3) DEFAULT '2001-02-03 04:05:06', k TIME DEFAULT '01:02:03',
                 l YEAR DEFAULT 1999, m DOUBLE DEFAULT 0.1, n FLOAT DEFAULT 0, o BOOLEAN DEFAULT TRUE) CHARSET utf8mb4
                """;
        source.execute("CREATE TABLE described " + columns);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute(
                    "CREATE TABLE parsed " + columns,
                    "SET binlog_row_image = MINIMAL",
                    "INSERT INTO described (id) VALUES (1)",
                    "INSERT INTO parsed (id) VALUES (1)");
            assertNoReloads(ExactComparison.assertLakeEqualsMysql(job));
        }
    }

    private void createAndFill(String table, List<String> types) {
        var columns = IntStream.range(0, types.size())
                .mapToObj(index -> "c" + index + " " + types.get(index))
                .collect(joining(", "));
        source.execute(RandomValues.LAX, "CREATE TABLE " + table + " (" + columns + ")");
        source.execute(RandomValues.LAX, SourceTable.of(source, table).insert(Dice.rounds(300), values));
    }

    /** Every code point that the set can hold, and every sequence of one or two bytes that it accepts. */
    private void createAndFillText(String set, int maxBytes) {
        source.execute(RandomValues.LAX, "SET group_concat_max_len = 100000", """
                CREATE TABLE in_%1$s (body TEXT, varying_part VARCHAR(70), padded CHAR(70), label ENUM('a', 'b c'), labels SET('a', 'b c')) CHARSET %1$s;
                INSERT IGNORE INTO in_%1$s SELECT chars, LEFT(chars, 70), CONCAT(LEFT(chars, page %% 70), ' '), page %% 3, page %% 4 FROM unicode
                """.formatted(set));
        if (!set.matches("utf.*|ucs2|ascii")) {
            var code = maxBytes == 1 ? "CHAR(low.b)" : "CHAR(high.b, low.b)";
            source.execute(RandomValues.LAX, "SET group_concat_max_len = 100000", """
                    INSERT IGNORE INTO in_%1$s (body) SELECT GROUP_CONCAT(CONVERT(%2$s USING %1$s) SEPARATOR '') FROM bytes high, bytes low
                    WHERE high.b > %3$d AND HEX(CONVERT(%2$s USING %1$s)) = HEX(%2$s) GROUP BY high.b
                    """.formatted(
                            set, code, maxBytes == 1 ? 254 : 127));
        }
    }

    /** The tables have no key, so a delete only finds its row if the binlog gives the very values that the snapshot gave. */
    private void assertBothWaysAreExact() throws Exception {
        try (var job = Rig.tarn().replicate(source)) {
            ExactComparison.assertLakeEqualsMysql(job);
            for (var table : source.tables()) {
                source.execute(
                        RandomValues.LAX,
                        "INSERT IGNORE INTO %1$s SELECT * FROM %1$s".formatted(table),
                        "DELETE FROM " + table + " LIMIT 100");
            }
            assertNoReloads(ExactComparison.assertLakeEqualsMysql(job));
        }
    }

    private static void assertNoReloads(JobStatus status) {
        assertThat(status.tables())
                .allSatisfy((name, table) ->
                        assertThat(table.reloads()).as("reloads of %s", name).isZero());
    }
}
