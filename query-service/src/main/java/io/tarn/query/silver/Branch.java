package io.tarn.query.silver;

import static java.util.Objects.requireNonNullElse;

import io.tarn.query.clickhouse.Functions;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/**
 * One SELECT of a UNION ALL, in which each result row comes from one row of each joined table and from no other.
 *
 * @param joins the lake tables of its own FROM clause, in order
 */
record Branch(Span span, List<Join> joins) {
    private static final String[] NOT_ROW_BY_ROW =
            ("LIMIT OFFSET FETCH TOP SAMPLE OVER QUALIFY GROUP HAVING FILL RECURSIVE SETTINGS"
                            + " INTERSECT ANY ASOF SEMI ANTI PASTE NATURAL FULL")
                    .split(" ", -1);

    /**
     * @param optional whether it is the right side of a LEFT JOIN
     * @param condition what follows the table, from ON or USING
     */
    record Join(Reference table, boolean optional, Span condition) {
        String alias() {
            return requireNonNullElse(table.alias(), table.name().table());
        }
    }

    /** Throws {@link NeedsRebuild} unless the whole statement works row by row. */
    static List<Branch> of(Statement statement, Functions functions) {
        var tokens = statement.tokens();
        for (int index = 0; index < tokens.size(); index++) {
            if (looksAcrossRows(tokens, index, functions)) {
                throw new NeedsRebuild("its SQL has %s, so a changed row can affect others"
                        .formatted(tokens.get(index).text()));
            }
        }
        var spans = tokens.split(tokens.all(), index -> tokens.isKeyword(index, "UNION"));
        var branches = new ArrayList<Branch>();
        for (Span span : spans) {
            int start = span.start() + (branches.isEmpty() ? 0 : 1);
            int end = span.end();
            while (tokens.get(start).is("(") && tokens.after(start) == end) {
                start++;
                end--;
            }
            var inner = new Span(start, end);
            boolean plain = tokens.get(start).is("SELECT") || (tokens.get(start).is("WITH") && spans.size() == 1);
            if (!plain
                    || tokens.split(inner, index -> tokens.isKeyword(index, "UNION"))
                                    .size()
                            > 1) {
                throw new NeedsRebuild("its SQL is not a SELECT, or a flat UNION ALL of them");
            }
            branches.add(new Branch(inner, joins(statement, inner)));
        }
        return branches;
    }

    boolean contains(Reference reference) {
        return reference.span().start() >= span.start() && reference.span().end() <= span.end();
    }

    private static boolean looksAcrossRows(Tokens tokens, int index, Functions functions) {
        return tokens.isKeyword(index, NOT_ROW_BY_ROW)
                || (tokens.isKeyword(index, "RIGHT") && !tokens.isCall(index))
                || (tokens.isKeyword(index, "DISTINCT")
                        && !tokens.get(index - 1).is("IS", "NOT"))
                || (tokens.isKeyword(index, "UNION") && !tokens.get(index + 1).is("ALL"))
                || (tokens.isKeyword(index, "EXCEPT") && !tokens.get(index - 1).is("*"))
                || tokens.isKeyword(index, "APPLY")
                || (tokens.isCall(index)
                        && functions.isAggregate(tokens.get(index).value()));
    }

    private static List<Join> joins(Statement statement, Span span) {
        var tokens = statement.tokens();
        var outermost = new HashSet<Integer>();
        for (int index = span.start(); index < span.end(); index = tokens.after(index)) {
            outermost.add(index);
        }
        return statement.references().stream()
                .filter(reference -> reference.joinable()
                        && outermost.contains(reference.span().start()))
                .map(reference -> new Join(
                        reference,
                        isOptional(tokens, reference.span().start()),
                        condition(tokens, reference.span().end(), span.end())))
                .toList();
    }

    private static boolean isOptional(Tokens tokens, int table) {
        int index = table - 1;
        while (tokens.get(index).is("JOIN", "OUTER", "ALL")) {
            index--;
        }
        return tokens.get(index).is("LEFT");
    }

    private static Span condition(Tokens tokens, int start, int limit) {
        return tokens.split(
                        new Span(start, limit),
                        index -> tokens.get(index).is(",")
                                || tokens.isKeyword(index, "JOIN", "WHERE", "PREWHERE", "ORDER")
                                || (tokens.isKeyword(index, "LEFT", "INNER", "CROSS", "GLOBAL", "ALL", "ARRAY")
                                        && !tokens.isCall(index)))
                .getFirst();
    }
}
