package io.tarn.query.sql;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;

/** ClickHouse's own SHOW knows nothing of the lake's names, so it becomes a query of {@code tarn.tables}. */
final class Show {
    private Show() {}

    static Statement asQuery(Statement statement) {
        var tokens = statement.tokens();
        if (!tokens.get(0).is("SHOW")) {
            return statement;
        }
        if (tokens.get(1).is("DATABASES", "SCHEMAS", "NAMESPACES")) {
            return names("DISTINCT namespace", "1", tokens, 2);
        }
        if (!tokens.get(1).is("TABLES")) {
            return statement;
        }
        return tokens.get(2).is("FROM", "IN")
                ? names("`table`", "namespace = " + Quote.text(tokens.get(3).value()), tokens, 4)
                : names("concat(namespace, '.', `table`)", "1", tokens, 2);
    }

    private static Statement names(String name, String condition, Tokens tokens, int rest) {
        var filter = tokens.text(new Span(rest, tokens.size()));
        return Statement.parse("SELECT * FROM (SELECT %s AS name FROM tarn.tables WHERE %s ORDER BY name) %s"
                .formatted(
                        name,
                        condition,
                        tokens.get(rest).is("LIKE", "ILIKE", "NOT") ? "WHERE name " + filter : filter));
    }
}
