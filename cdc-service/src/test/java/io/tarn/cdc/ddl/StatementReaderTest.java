package io.tarn.cdc.ddl;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cdc.ddl.SchemaChange.Altered;
import io.tarn.cdc.ddl.SchemaChange.Created;
import io.tarn.cdc.ddl.SchemaChange.DatabaseDropped;
import io.tarn.cdc.ddl.SchemaChange.Dropped;
import io.tarn.cdc.ddl.SchemaChange.Renamed;
import io.tarn.cdc.ddl.SchemaChange.Truncated;
import io.tarn.cdc.ddl.SchemaChange.Unknown;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.ForeignKey;
import io.tarn.cdc.schema.ForeignKey.Action;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Dialect;
import io.tarn.cdc.type.LabelledType;
import io.tarn.common.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementReaderTest {
    private static final long LAX = 0;
    private static final long ANSI_QUOTES = 1 << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
    private static final long STRICT = 1 << 21;
    private static final SourceName T = name("t");

    private final Map<SourceName, TableDefinition> known = new HashMap<>();
    private StatementReader reader = new StatementReader(Dialect.MYSQL);

    @BeforeEach
    void createTable() {
        create("""
                CREATE TABLE t (id INT PRIMARY KEY, n INT, m DECIMAL(6,2), f FLOAT, s VARCHAR(10), at DATETIME,
                  l VARCHAR(10) CHARSET latin1, u VARCHAR(10) CHARSET utf8mb4, e ENUM('a', 'b'), ts TIMESTAMP NULL) CHARSET utf8mb3
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD COLUMN x TEXT",
                "ADD (x INT DEFAULT NULL, y JSON)",
                "DROP n",
                "RENAME COLUMN n TO m, RENAME COLUMN m TO n",
                "CHANGE n big BIGINT FIRST",
                "MODIFY m NUMERIC(20,2) AFTER s",
                "MODIFY f DOUBLE PRECISION",
                "MODIFY s MEDIUMTEXT",
                "MODIFY at DATETIME(6)",
                "MODIFY e ENUM('a', 'b', 'c')",
                "MODIFY n INTEGER NOT NULL",
                "ADD UNIQUE (n), ADD KEY ((n + 1))",
                "ADD CONSTRAINT c CHECK (n > 0 AND s <> ')') NOT ENFORCED",
                "ALTER n SET DEFAULT -3",
                "ALTER COLUMN n SET INVISIBLE",
                "COMMENT = 'DROP COLUMN n; RENAME TO x'",
                "ENGINE = innodb ROW_FORMAT = DYNAMIC",
                "FORCE, ALGORITHM = INPLACE, LOCK = NONE",
                "CONVERT TO CHARACTER SET utf8mb4",
                "PARTITION BY HASH (id) PARTITIONS 4",
                "REMOVE PARTITIONING",
                "REORGANIZE PARTITION p INTO (PARTITION p VALUES LESS THAN (5), PARTITION q VALUES LESS THAN MAXVALUE)",
                "/*!80000 ADD x INT */ /* , DROP id */ -- , DROP n",
                "ADD v VECTOR(3)",
                "RENAME INDEX a TO b",
                "ADD 1st INT, ADD größe INT"
            })
    void commonChangesKeepTheRows(String clauses) {
        assertThat(alter(clauses, STRICT).keepsRows()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD x INT DEFAULT 0",
                "ADD x INT NOT NULL",
                "ADD x INT DEFAULT (id * 2)",
                "ADD x INT AS (n + 1)",
                "ADD x SERIAL",
                "ADD x DATETIME DEFAULT NOW()",
                "MODIFY m DECIMAL(7,3)",
                "MODIFY s INT",
                "MODIFY s CHAR(10)",
                "MODIFY u VARCHAR(20)",
                "MODIFY id INT AUTO_INCREMENT",
                "MODIFY n BIGINT UNSIGNED",
                "MODIFY ts TIMESTAMP NOT NULL",
                "MODIFY ts DATETIME",
                "CONVERT TO CHARSET latin1",
                "DROP PARTITION p",
                "TRUNCATE PARTITION ALL",
                "REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (1))"
            })
    void changesThatRewriteRowsSaySo(String clauses) {
        assertThat(alter(clauses, STRICT).keepsRows()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"MODIFY n INT NOT NULL", "DROP PRIMARY KEY, ADD PRIMARY KEY (n)", "MODIFY n INT UNSIGNED"})
    void onlyAStrictAlterProvesThatValuesFit(String clauses) {
        assertThat(alter(clauses, STRICT).keepsRows()).isTrue();
        assertThat(alter(clauses, LAX).keepsRows()).isFalse();
    }

    @Test
    void clausesNameOldColumnsAndPlacesNameNewOnes() {
        create("CREATE TABLE t (a INT, b INT, c INT) CHARSET ascii");
        var altered =
                alter("ADD late INT AFTER alpha, CHANGE a alpha INT, CHANGE b a INT FIRST, DROP c, ADD c INT", STRICT);
        assertThat(altered.after().columns()).extracting(Column::name).containsExactly("a", "alpha", "late", "c");
        assertThat(altered.formerNames()).isEqualTo(Map.of("a", "b", "alpha", "a"));
    }

    @Test
    void wideningIsDoubtedOnlyUnderAGeneratedColumnThatCouldTell() {
        create(
                "CREATE TABLE t (f FLOAT, g FLOAT, n INT, a TEXT AS (CONCAT(`F`, n)), b INT AS (LENGTH(a))) CHARSET ascii");
        assertThat(known.get(T).computedFrom(List.of("f")))
                .extracting(Column::name)
                .containsExactly("a", "b");
        assertThat(alter("MODIFY g DOUBLE, MODIFY n BIGINT", STRICT).keepsRows())
                .isTrue();
        assertThat(alter("MODIFY f DOUBLE", STRICT).keepsRows()).isFalse();
    }

    @Test
    void theKeyStaysWhenAnotherIndexBecomesFit() {
        create("CREATE TABLE t (a INT UNIQUE, b INT NOT NULL, UNIQUE (b)) CHARSET ascii");
        assertThat(alter("MODIFY a INT NOT NULL", STRICT).after().key()).containsExactly("b");
        assertThat(alter("DROP INDEX b", STRICT).after().key()).isEmpty();
    }

    @Test
    void foreignKeysFollowTheirTableAndTheirParent() {
        var child = create(
                "CREATE TABLE c (p INT, FOREIGN KEY (P) REFERENCES t (ID) ON UPDATE SET NULL ON DELETE CASCADE) CHARSET ascii");
        for (var change : read("ALTER TABLE t RENAME COLUMN id TO code, RENAME TO other.u", STRICT)) {
            child = child.afterParentChange(change);
        }
        assertThat(child.renamed(name("kid")).foreignKeys())
                .containsExactly(new ForeignKey(
                        "kid_ibfk_1",
                        List.of("p"),
                        new SourceName("other", "u"),
                        List.of("code"),
                        Action.CASCADE,
                        Action.SET_NULL));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE DEFINER=`root`@`%` PROCEDURE p() BEGIN TRUNCATE TABLE t; END",
                "CREATE OR REPLACE VIEW v AS SELECT * FROM t",
                "ALTER USER u IDENTIFIED WITH 'x' AS 'secret'",
                "GRANT ALL ON t TO u",
                "RENAME USER a TO b",
                "ANALYZE TABLE t",
                "DROP /*!40005 TEMPORARY */ TABLE IF EXISTS t",
                "CREATE TEMPORARY TABLE t (a INT)",
                "CREATE INDEX i ON t (n)",
                "DROP TRIGGER t",
                "/* DROP TABLE t */ FLUSH TABLES",
                "",
                "'"
            })
    void otherStatementsChangeNothing(String statement) {
        assertThat(read(statement, STRICT)).isEmpty();
    }

    @Test
    void namesAreReadAsTheServerReadsThem() {
        assertThat(read("DROP TABLE IF EXISTS `a``b`,x.1e3, `c.d` /* generated by server */", STRICT))
                .containsExactly(
                        new Dropped(name("a`b")), new Dropped(new SourceName("x", "1e3")), new Dropped(name("c.d")));
        assertThat(read("rename table t to tmp, b to t", STRICT))
                .containsExactly(new Renamed(T, name("tmp")), new Renamed(name("b"), T));
        assertThat(read("TRUNCATE \"a b\"", ANSI_QUOTES)).containsExactly(new Truncated(name("a b")));
        assertThat(read("DROP SCHEMA IF EXISTS d", STRICT)).containsExactly(new DatabaseDropped("d"));
        reader = new StatementReader(new Dialect(false, true));
        assertThat(read("TRUNCATE TABLE D.T", STRICT)).containsExactly(new Truncated(T));
    }

    @Test
    void backslashesFollowTheSqlMode() {
        var clause = "MODIFY e ENUM('a\\n', 'it''s  ')";
        assertThat(labels(alter(clause, LAX))).containsExactly("a\n", "it's");
        assertThat(labels(alter(clause, NO_BACKSLASH_ESCAPES))).containsExactly("a\\n", "it's");
    }

    @Test
    void whatCannotBeFollowedNamesOnlyItsTables() {
        assertThat(unknown("ALTER TABLE t FROBNICATE 'secret', n")).containsExactly(T);
        assertThat(unknown("ALTER TABLE t ENGINE = BLACKHOLE")).containsExactly(T);
        assertThat(unknown("ALTER TABLE t DISCARD TABLESPACE")).containsExactly(T);
        assertThat(unknown("ALTER TABLE missing ADD x INT")).containsExactly(name("missing"));
        assertThat(unknown("ALTER TABLE t EXCHANGE PARTITION p WITH TABLE spare"))
                .containsExactly(name("spare"));
        assertThat(unknown("INSERT IGNORE INTO t SELECT 'secret' FROM other")).containsExactly(T);
        assertThat(unknown("WITH w AS (SELECT 1) UPDATE t, x.u SET n = 1"))
                .containsExactly(T, new SourceName("x", "u"));
        assertThat(unknown("DELETE FROM t WHERE n IN (SELECT n FROM other)")).containsExactly(T);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"(a INT)", "LIKE missing", "(a INT) CHARSET ascii SELECT 1 AS a", "(e ENUM('?')) CHARSET utf8mb4"
            })
    void anUncertainDefinitionIsLeftToTheServer(String rest) {
        assertThat(read("CREATE TABLE x " + rest, STRICT)).containsExactly(new Created(name("x"), null, false));
    }

    @Test
    void mariadbConditionsAndTypesAreUnderstood() {
        reader = new StatementReader(new Dialect(true, false));
        var altered = alter(
                "ADD IF NOT EXISTS n TEXT, DROP IF EXISTS nothing, ADD COLUMN IF NOT EXISTS rank UUID, ADD j JSON",
                STRICT);
        assertThat(altered.keepsRows()).isTrue();
        assertThat(altered.after().columns().reversed().subList(0, 3))
                .extracting(column -> column.type().toString())
                .containsExactly("longtext", "uuid", "timestamp");
        assertThat(((Altered) read("ALTER IGNORE TABLE t ADD UNIQUE (n)", STRICT)
                                .getFirst())
                        .keepsRows())
                .isFalse();
    }

    @Test
    void definitionsSurviveACheckpoint() {
        var definition = create("""
                CREATE TABLE x (a SERIAL, b BIT(3), c YEAR, d DATE DEFAULT '2020-01-02', e TIME(2), f BLOB, g SET('x'), h JSON,
                  i POINT, j FLOAT(5,2), k VECTOR(2), l INT AS (a), FOREIGN KEY (a) REFERENCES t (id)) CHARSET utf8mb4
                """);
        for (var table : List.of(definition, known.get(T))) {
            assertThat(Json.read(Json.write(table), TableDefinition.class)).isEqualTo(table);
        }
    }

    private TableDefinition create(String statement) {
        var created = (Created) read(statement, STRICT).getFirst();
        known.put(created.name(), requireNonNull(created.definition()));
        return created.definition();
    }

    private Altered alter(String clauses, long sqlMode) {
        var changes = read("ALTER TABLE t " + clauses, sqlMode);
        assertThat(changes).singleElement().isInstanceOf(Altered.class);
        return (Altered) changes.getFirst();
    }

    private List<SourceName> unknown(String statement) {
        var changes = read(statement, STRICT);
        assertThat(changes.toString()).doesNotContain("secret");
        return changes.stream()
                .flatMap(change -> switch (change) {
                    case Unknown unknown -> Stream.of(unknown.name());
                    case SchemaChange.Written written -> Stream.of(written.name());
                    default -> Stream.empty();
                })
                .toList();
    }

    private List<SchemaChange> read(String statement, long sqlMode) {
        return reader.read(new LoggedStatement(statement, "d", sqlMode), known::get);
    }

    private static List<String> labels(Altered altered) {
        return ((LabelledType) altered.after()
                        .columns()
                        .get(altered.after().indexOf("e"))
                        .type())
                .labels();
    }

    private static SourceName name(String table) {
        return new SourceName("d", table);
    }
}
