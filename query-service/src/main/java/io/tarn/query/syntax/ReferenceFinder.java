package io.tarn.query.syntax;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.syntax.Reference.AsOf;
import io.tarn.query.syntax.Token.Kind;
import io.tarn.query.syntax.Tokens.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the tables that a statement names. It follows clauses and brackets, and leaves the grammar to ClickHouse. */
final class ReferenceFinder {
    private static final String[] AFTER_TABLES =
            "WHERE PREWHERE GROUP HAVING ORDER LIMIT WINDOW QUALIFY SETTINGS UNION EXCEPT INTERSECT".split(" ", -1);
    private static final String[] NO_ALIAS =
            ("JOIN INNER LEFT RIGHT FULL CROSS PASTE NATURAL ARRAY GLOBAL LOCAL ANY ALL"
                            + " ASOF SEMI ANTI ON USING FINAL SAMPLE FOR SELECT WITH OFFSET FETCH FORMAT INTO")
                    .split(" ", -1);

    private static final Pattern IN_FUNCTION = Pattern.compile("(?i)(global)?(not)?(null)?in(IgnoreSet)?");

    private enum Clause {
        /** In brackets that hold no query, where FROM belongs to a function such as {@code extract}. */
        EXPRESSION,
        QUERY,
        TABLES,
        ARRAY_JOIN
    }

    private final Tokens tokens;
    private final List<Reference> found = new ArrayList<>();

    private final Set<Integer> setsOfCalls = new HashSet<>();

    private ReferenceFinder(Tokens tokens) {
        this.tokens = tokens;
    }

    static List<Reference> find(Tokens tokens) {
        var finder = new ReferenceFinder(tokens);
        int described = tokens.isKeyword(1, "TABLE") ? 2 : 1;
        if (tokens.get(0).is("DESCRIBE", "DESC") && partsAt(tokens, described) > 0) {
            finder.read(described, false);
        } else {
            finder.walk(tokens.all(), Clause.QUERY);
        }
        // In 'x' IN (o.status), the pair is a column of a table that goes by o.
        var namespaces = finder.found.stream()
                .filter(Reference::joinable)
                .map(table -> requireNonNullElse(
                        table.name().connection(), table.name().namespace()))
                .collect(toSet());
        var aliases = finder.found.stream()
                .filter(Reference::joinable)
                .map(table -> requireNonNullElse(table.alias(), table.name().table()))
                .filter(alias -> !namespaces.contains(alias))
                .collect(Collectors.toCollection(HashSet::new));
        // And in 'x' IN (shop.orders.status), the three are a table's column.
        finder.found.stream()
                .filter(Reference::joinable)
                .forEach(table -> aliases.add(table.name().toString()));
        return finder.found.stream()
                .filter(table -> table.joinable()
                        || !(aliases.contains(table.name().qualifier())
                                || aliases.contains(table.name().connection())))
                .toList();
    }

    private void walk(Span span, Clause first) {
        var clause = first;
        boolean tableNext = first == Clause.TABLES;
        int index = span.start();
        while (index < span.end()) {
            int next = tokens.after(index);
            if (tableNext && partsAt(tokens, index) > 0) {
                next = read(index, true);
            } else if (isSetOfIn(index)) {
                next = read(index, false);
            } else if (next > index + 1) {
                if (isCallOfIn(index - 1)) {
                    var arguments = tokens.split(
                            new Span(index + 1, next - 1), at -> tokens.get(at).is(","));
                    var last = arguments.getLast();
                    if (arguments.size() > 1 && endOfName(last.start()) == last.end()) {
                        setsOfCalls.add(last.start());
                    }
                }
                walk(new Span(index + 1, next - 1), clauseInside(index, tableNext));
            } else {
                clause = clauseAfter(index, clause);
            }
            tableNext = clause == Clause.TABLES
                    && (tokens.get(index).is(",") || tokens.isKeyword(index, "JOIN") || opensTables(index));
            index = next;
        }
    }

    private Clause clauseInside(int bracket, boolean tableNext) {
        if (tokens.isKeyword(bracket + 1, "SELECT", "WITH", "FROM", "EXPLAIN")) {
            return Clause.QUERY;
        }
        return tableNext ? Clause.TABLES : Clause.EXPRESSION;
    }

    private Clause clauseAfter(int index, Clause clause) {
        if (tokens.isKeyword(index, "SELECT")) {
            return Clause.QUERY;
        }
        if (clause == Clause.EXPRESSION) {
            return clause;
        }
        if (tokens.isKeyword(index, "JOIN")) {
            return tokens.isKeyword(index - 1, "ARRAY") ? Clause.ARRAY_JOIN : Clause.TABLES;
        }
        if (opensTables(index)) {
            return Clause.TABLES;
        }
        return tokens.isKeyword(index, AFTER_TABLES) ? Clause.QUERY : clause;
    }

    private boolean opensTables(int index) {
        return tokens.isKeyword(index, "FROM")
                && !(tokens.get(index - 1).is("DISTINCT")
                        && tokens.get(index - 2).is("IS", "NOT"))
                && !(tokens.get(index - 1).is("FILL") && tokens.get(index - 2).is("WITH"));
    }

    /** As in {@code notIn(x, shop.orders)}. A plain {@code in} is a call only where no operand comes before it. */
    private boolean isCallOfIn(int index) {
        var token = tokens.get(index);
        return token.is("IN")
                ? tokens.get(index - 1).is("SELECT", "WHERE", "PREWHERE", "HAVING", "ON", "AND", "OR", "(", ",")
                : token.kind() == Kind.WORD && IN_FUNCTION.matcher(token.text()).matches();
    }

    private boolean isSetOfIn(int index) {
        int brackets = 0;
        while (tokens.get(index - 1 - brackets).is("(")
                && tokens.get(endOfName(index) + brackets).is(")")) {
            brackets++;
        }
        return partsAt(tokens, index) > 0
                && (tokens.isKeyword(index - 1 - brackets, "IN") || setsOfCalls.contains(index));
    }

    /** @return the index after the reference */
    private int read(int start, boolean joinable) {
        var name = nameAt(start);
        String alias = null;
        AsOf asOf = null;
        int index = endOfName(start);
        while (true) {
            if (asOf == null && tokens.get(index).is("FOR")) {
                int end = endOfAsOf(name, index);
                asOf = asOf(index, end);
                index = end;
            } else if (joinable && alias == null && aliasAt(index) >= 0) {
                index = aliasAt(index);
                alias = tokens.get(index++).value();
            } else {
                found.add(new Reference(name, new Span(start, index), joinable, alias, asOf));
                return index;
            }
        }
    }

    /** How many names are joined by dots from here on. 0 unless they are several, and no function. */
    private static int partsAt(Tokens tokens, int start) {
        if (!tokens.get(start).isName() || tokens.get(start - 1).is(".")) {
            return 0;
        }
        int last = start;
        while (tokens.get(last + 1).is(".") && tokens.get(last + 2).isName()) {
            last += 2;
        }
        return last == start || tokens.get(last + 1).is(".", "(") ? 0 : (last - start) / 2 + 1;
    }

    private int endOfName(int start) {
        return start + 2 * partsAt(tokens, start) - 1;
    }

    /** Of three parts or more, the first is a connection. */
    private TableName nameAt(int start) {
        var parts = IntStream.range(0, partsAt(tokens, start))
                .mapToObj(part -> tokens.get(start + 2 * part).value())
                .toList();
        return parts.size() == 2
                ? new TableName(parts.getFirst(), parts.getLast())
                : new TableName(
                        parts.getFirst(), String.join(".", parts.subList(1, parts.size() - 1)), parts.getLast());
    }

    private int aliasAt(int index) {
        var token = tokens.get(index);
        if (token.is("AS") && tokens.get(index + 1).isName()) {
            return index + 1;
        }
        return token.isName() && !token.is(NO_ALIAS) && !token.is(AFTER_TABLES) ? index : -1;
    }

    private int endOfAsOf(TableName table, int start) {
        int value = start + (tokens.get(start + 4).is("TIMESTAMP") ? 5 : 4);
        if (tokens.get(start + 1).is("SYSTEM_TIME", "SYSTEM_VERSION")
                && tokens.get(start + 2).is("AS")
                && tokens.get(start + 3).is("OF")) {
            if (tokens.get(value).kind() == Kind.STRING || tokens.get(value).is("{")) {
                return tokens.after(value);
            }
            if (tokens.get(value).kind() == Kind.NUMBER) {
                return value
                        + (tokens.get(value + 1).is(".")
                                        && tokens.get(value + 2).kind() == Kind.NUMBER
                                ? 3
                                : 1);
            }
        }
        throw new TarnException(
                ErrorCode.INVALID_SQL,
                "cannot read the time travel of %s. Write FOR SYSTEM_TIME AS OF '2026-01-31 12:00:00', or FOR SYSTEM_VERSION AS OF a snapshot's id."
                        .formatted(table));
    }

    private AsOf asOf(int start, int end) {
        boolean byTime = tokens.get(start + 1).is("SYSTEM_TIME");
        int value = start + (tokens.get(start + 4).is("TIMESTAMP") ? 5 : 4);
        if (tokens.get(value).is("{")) {
            return new AsOf(byTime, tokens.get(value + 1).value(), true);
        }
        return new AsOf(
                byTime, end == value + 1 ? tokens.get(value).value() : tokens.text(new Span(value, end)), false);
    }
}
