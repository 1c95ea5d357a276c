package io.tarn.e2e.schema;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.ddl.SchemaChange;
import io.tarn.cdc.ddl.SchemaChange.Altered;
import io.tarn.cdc.ddl.SchemaChange.Created;
import io.tarn.cdc.ddl.StatementReader;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.Dialect;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.schema.SourceTable.Part;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds what Tarn concludes from a statement's text against what the server then did. */
class DefinitionsTest {
    private static final long STRICT = 1 << 21;
    private static final int STATEMENTS_PER_TABLE = 15;

    private final Dice dice = new Dice();
    private final RandomDdl ddl = new RandomDdl(dice);
    private final StatementReader reader = new StatementReader(new Dialect(Mysql.isMariadb(), false));
    private final SourceDatabase source = Rig.mysql().newDatabase("ALTER DATABASE COLLATE utf8mb4_unicode_ci");
    private final SourceName name = new SourceName(source.name(), "t");
    private final Map<SourceName, TableDefinition> known = new HashMap<>();
    private Session session;
    private int provenInPlace;

    @BeforeEach
    void connect() throws SQLException {
        session = new Session(source);
    }

    @AfterEach
    void disconnect() throws SQLException {
        session.close();
    }

    @Test
    void randomStatementsGiveTheServersDefinitionAndKeepTheRowsTheyClaimTo() throws SQLException {
        for (int round = 0; round < Dice.rounds(25); round++) {
            session.run("DROP TABLE IF EXISTS t");
            known.clear();
            while (known.isEmpty()) {
                apply(ddl.create("t"), true);
            }
            for (int step = 0; step < STATEMENTS_PER_TABLE; step++) {
                var table = SourceTable.of(source, "t");
                session.run(RandomValues.LAX);
                session.attempt(table.insert(2, new RandomValues(dice, round % 2 == 0)));
                alterAndCompareRows(table);
            }
        }
        assertThat(provenInPlace).isGreaterThan(Dice.rounds(25));
    }

    @Test
    void foreignKeysGetTheServersNames() throws SQLException {
        session.run("CREATE TABLE parent (Id INT PRIMARY KEY, a INT, b INT, UNIQUE (a, b))");
        for (var statement : List.of(
                "CREATE TABLE t (id INT PRIMARY KEY, p INT, a INT, b INT, boss INT, FOREIGN KEY (P) REFERENCES parent (Id) ON DELETE CASCADE,"
                        + " CONSTRAINT `both (a)` FOREIGN KEY (a, b) REFERENCES parent (a, b) ON UPDATE SET NULL ON DELETE NO ACTION)",
                "ALTER TABLE t ADD FOREIGN KEY (boss) REFERENCES t (ID) ON DELETE SET NULL ON UPDATE CASCADE",
                "ALTER TABLE t DROP FOREIGN KEY t_ibfk_1",
                "ALTER TABLE t ADD FOREIGN KEY by_parent (p) REFERENCES parent (Id) ON UPDATE CASCADE",
                "ALTER TABLE t RENAME COLUMN id TO code, CHANGE a first_part INT",
                "ALTER TABLE t DROP CONSTRAINT `both (a)`")) {
            assertThat(apply(statement, true)).as(statement).isNotNull().isNotInstanceOf(SchemaChange.Unknown.class);
        }
        assertThat(known.get(name).foreignKeys()).hasSize(2);
        session.run("RENAME TABLE t TO u");
        var renamed = new SourceName(source.name(), "u");
        assertThat(known.get(name).renamed(renamed).foreignKeys())
                .isEqualTo(describe(renamed).foreignKeys());
    }

    @Test
    void namesThatDifferOnlyInCaseOrAccentAreDifferentTables() throws SQLException {
        var tables = List.of("e", "E", "é");
        for (var table : tables) {
            session.run("CREATE TABLE %s (of_%d INT)".formatted(table, tables.indexOf(table)));
        }
        var schemas = new SchemaReader(session);
        var described = schemas.describe(schemas.tables(source.name()));
        assertThat(tables)
                .extracting(table -> described
                        .get(new SourceName(source.name(), table))
                        .fields()
                        .toString())
                .containsExactly(
                        "[Field[name=of_0, type=int]]", "[Field[name=of_1, type=int]]", "[Field[name=of_2, type=int]]");
        assertThat(describe(new SourceName(source.name(), "É"))).isNull();
    }

    @Test
    void whatAServerHidesFromInformationSchemaIsAccountedFor() throws SQLException {
        if (Mysql.isMariadb()) {
            session.run("CREATE TABLE t (a TEXT UNIQUE)");
            assertThat(describe(name).hashColumns()).isOne();
            session.run("CREATE OR REPLACE TABLE t (a INT) WITH SYSTEM VERSIONING");
            assertThatThrownBy(() -> describe(name)).hasMessageContainingAll("UNSUPPORTED_TYPE", name.toString());
        } else {
            session.run("SET sql_generate_invisible_primary_key = ON", "CREATE TABLE t (a INT)");
            var shown = describe(name);
            session.run("SET show_gipk_in_create_table_and_information_schema = OFF");
            assertThat(describe(name)).isEqualTo(shown);
            assertThat(shown.key()).containsExactly("my_row_id");
        }
    }

    private void alterAndCompareRows(SourceTable table) throws SQLException {
        boolean inPlace = dice.oneIn(3);
        var statement = inPlace ? ddl.inPlace(table) : ddl.anything(table);
        var what = "seed " + Dice.SEED + ": " + statement + " on "
                + session.rows("SHOW CREATE TABLE t").getFirst().get(1).replace("\n", "");
        var before = session.contents(table);
        var change = apply(statement, inPlace || dice.oneIn(2));
        if (change instanceof Altered altered && altered.keepsRows()) {
            provenInPlace++;
            var after = SourceTable.of(source, "t");
            // Where unmapped values may have changed, a table that holds some is loaded again.
            if (!holdsUnmapped(table, before)
                    || (altered.keepsUnmapped() && dateTypes(table).equals(dateTypes(after)))) {
                var expected =
                        before.stream().map(row -> carriedOver(row, altered)).toList();
                ExactComparison.assertSameRows(what, expected, session.contents(after));
            }
        } else if (inPlace) {
            assertThat(change).as(what).isNull();
        }
    }

    private static List<String> dateTypes(SourceTable table) {
        return table.dates().stream().map(Part::declared).toList();
    }

    private static boolean holdsUnmapped(SourceTable table, List<Map<String, String>> rows) {
        return table.dates().stream()
                .flatMap(column -> rows.stream().map(row -> row.get(column.name())))
                .anyMatch(date -> date != null && !exists(date));
    }

    private static boolean exists(String date) {
        try {
            return LocalDate.parse(date.substring(0, 10)).getYear() > 0;
        } catch (DateTimeException _) {
            return false;
        }
    }

    private static Map<String, String> carriedOver(Map<String, String> row, Altered altered) {
        return altered.formerNames().entrySet().stream()
                .filter(names -> row.containsKey(names.getValue()))
                .collect(toMap(Map.Entry::getKey, names -> row.get(names.getValue())));
    }

    /** Null if the server refuses the statement. */
    private SchemaChange apply(String statement, boolean strict) throws SQLException {
        session.run(strict ? Session.STRICT : "SET sql_mode = ''");
        if (!session.attempt(statement)) {
            return null;
        }
        var what = "seed " + Dice.SEED + ": " + statement + " on " + known.get(name);
        var logged = new LoggedStatement(statement, source.name(), strict ? STRICT : 0);
        var change = reader.read(logged, known::get, _ -> Collation.named("utf8mb4_unicode_ci"))
                .getFirst();
        var actual = describe(name);
        var predicted = change instanceof Created created
                ? created.definition()
                : change instanceof Altered altered ? altered.after() : null;
        if (predicted != null && predicted.hashColumns() + actual.hashColumns() == 0) {
            assertSameDefinition(what, predicted, actual);
        }
        known.put(name, predicted == null || predicted.hashColumns() != actual.hashColumns() ? actual : predicted);
        return change;
    }

    /** Tarn may forget a unique index, but must never believe in one that is gone. */
    private static void assertSameDefinition(String what, TableDefinition predicted, TableDefinition actual) {
        Function<TableDefinition, List<String>> columns = table -> table.columns().stream()
                .map(column ->
                        Json.write(column.withFallback(Column.Fallback.NULL).withInputs(List.of())))
                .toList();
        assertThat(columns.apply(predicted)).as(what).containsExactlyElementsOf(columns.apply(actual));
        assertThat(predicted.collation()).as(what).isEqualTo(actual.collation());
        assertThat(predicted.engine()).as(what).isEqualTo(actual.engine());
        assertThat(predicted.foreignKeys()).as(what).isEqualTo(actual.foreignKeys());
        for (var index : predicted.uniqueIndexes()) {
            // MariaDB indexes a prefix of a point, and what is unique in part is unique in whole.
            if (index.columns().stream()
                    .anyMatch(column -> actual.columns()
                            .get(actual.indexOf(column))
                            .type()
                            .toString()
                            .equals("point"))) {
                continue;
            }
            assertThat(actual.uniqueIndexes())
                    .as(what)
                    .anyMatch(real -> real.columns().equals(index.columns()) && index.mayBeNamed(real.name()));
        }
    }

    private TableDefinition describe(SourceName table) {
        return new SchemaReader(session).describe(List.of(table)).get(table);
    }
}
