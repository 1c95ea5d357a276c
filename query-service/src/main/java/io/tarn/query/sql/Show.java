package io.tarn.query.sql;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.StringJoiner;

/** ClickHouse's own SHOW knows nothing of the lake's names, so it becomes a query of {@code tarn.tables}. */
final class Show {
    private static final String ALL = "tarn.tables";

    private Show() {}

    static Statement asQuery(Statement statement) {
        var tokens = statement.tokens();
        if (!tokens.get(0).is("SHOW")) {
            return statement;
        }
        if (tokens.get(1).is("DATABASES", "SCHEMAS", "NAMESPACES")) {
            return names("DISTINCT namespace", ALL, "1", tokens, 2);
        }
        if (!tokens.get(1).is("TABLES")) {
            return statement;
        }
        return tokens.get(2).is("FROM", "IN")
                ? tablesFrom(tokens)
                : names("concat(namespace, '.', `table`)", ALL, "1", tokens, 2);
    }

    /** Of a namespace, of {@code connection.namespace}, or of a whole connection. */
    private static Statement tablesFrom(Tokens tokens) {
        var place = new StringJoiner(".").add(tokens.get(3).value());
        int rest = 4;
        for (; tokens.get(rest).is("."); rest += 2) {
            place.add(tokens.get(rest + 1).value());
        }
        var exact = "namespace = " + Quote.text(place.toString().replaceFirst("^lake\\.", ""));
        if (rest > 4) {
            return names("`table`", Quote.name(tokens.get(3).value()) + "." + ALL, exact, tokens, rest);
        }
        return names(
                "if(%s, `table`, concat(substring(namespace, position(namespace, '.') + 1), '.', `table`))"
                        .formatted(exact),
                ALL,
                "%s OR startsWith(namespace, %s)".formatted(exact, Quote.text(place + ".")),
                tokens,
                rest);
    }

    private static Statement names(String name, String list, String condition, Tokens tokens, int rest) {
        var filter = tokens.text(new Span(rest, tokens.size()));
        return Statement.parse("SELECT * FROM (SELECT %s AS name FROM %s WHERE %s ORDER BY name) %s"
                .formatted(
                        name,
                        list,
                        condition,
                        tokens.get(rest).is("LIKE", "ILIKE", "NOT") ? "WHERE name " + filter : filter));
    }
}
