package io.tarn.query.syntax;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT a.b FROM n.t                                              | n.t
            FROM n.t SELECT a.b, c.d                                         | n.t
            select * from `n`."t" x, n.u AS y left join n.v on x.a = y.b, n.w | n.t n.u n.v n.w
            SELECT * FROM (n.t JOIN n.u USING (id))                          | n.t n.u
            SELECT (SELECT 1 FROM n.t), a.b FROM (SELECT c.d FROM n.u), n.v  | n.t n.u n.v
            WITH x AS (SELECT 1 FROM n.t) SELECT * FROM x, n.u               | n.t n.u
            SELECT 1 FROM n.t WHERE a IN n.u AND b NOT IN (n.v) OR c IN (t.a, t.b) | n.t n.u n.v
            SELECT extract(YEAR FROM t.day), a IS DISTINCT FROM t.b FROM n.t | n.t
            SELECT 1 FROM n.t ARRAY JOIN t.a, t.b JOIN n.u ON 1              | n.t n.u
            SELECT 1 FROM n.t GROUP BY t.a, t.b ORDER BY x WITH FILL FROM t.c | n.t
            SELECT 'FROM a.b', $x$ FROM a.b $x$ /* /* FROM a.b */ FROM a.b */ FROM n . t -- JOIN a.b | n.t
            SELECT t.from, 1 AS join FROM n.t UNION ALL SELECT a.b FROM n.order; | n.t n.order
            SELECT cents / 100. FROM n.t WHERE .5 < x AND x IN ((n.u))        | n.t n.u
            SELECT notIn(x, n.u), in(x, n.v), f(x, a.b), 'a' IN (o.s) FROM n.t o | n.u n.v n.t
            DESCRIBE TABLE n.t                                               | n.t
            """)
    void findsTheTablesAndNothingElse(String sql, String tables) {
        assertThat(Statement.parse(sql).references().stream()
                        .map(reference -> reference.name().toString())
                        .collect(joining(" ")))
                .isEqualTo(tables);
    }

    @Test
    void replacedTablesKeepTheNamesThatColumnsUse() {
        var statement =
                Statement.parse("SELECT a.t.x, b.t.x, a.u.* FROM a.t, b.t, a.u, a.v FOR SYSTEM_VERSION AS OF 7 old");
        var sql = statement.render(statement.references().stream().collect(toMap(reference -> reference, _ -> "Q")));
        assertThat(sql.replaceAll(" +,", ",").strip())
                .isEqualTo("SELECT `a_t`.x, `b_t`.x, `u`.* FROM (Q) AS `a_t`, (Q) AS `b_t`, (Q) AS `u`, (Q) AS `old`");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a",
                "SELECT 'a\\'",
                "SELECT /* /* */",
                "SELECT (1]",
                "SELECT (",
                "SELECT ‘a’",
                "SELECT 1 FROM a.b FOR SYSTEM_TIME 1"
            })
    void refusesWhatItCannotFollow(String sql) {
        assertThatThrownBy(() -> Statement.parse(sql)).hasMessageStartingWith("INVALID_SQL");
    }

    @Test
    void refusesDeepNestingBeforeItOverflowsTheStack() {
        assertThatThrownBy(() -> Statement.parse("(".repeat(100_000) + ")".repeat(100_000)))
                .hasMessageContaining("deep");
    }

    @Test
    void namesakesKeepTheirNameWhereTheyCannotBeConfused() {
        var statement = Statement.parse("SELECT t.x FROM a.t UNION ALL SELECT t.x FROM b.t");
        var sql = statement.render(statement.references().stream().collect(toMap(reference -> reference, _ -> "Q")));
        assertThat(sql).isEqualToIgnoringWhitespace("SELECT t.x FROM (Q) AS `t` UNION ALL SELECT t.x FROM (Q) AS `t`");
    }

    @Test
    void refusesConversionsToDatesThatWouldGrowWithoutBounds() {
        var statement = Statement.parse("SELECT " + "toDate(toString(".repeat(30) + "x" + "))".repeat(30));
        assertThatThrownBy(() -> statement.render(Map.of())).hasMessageContaining("too many conversions");
    }
}
