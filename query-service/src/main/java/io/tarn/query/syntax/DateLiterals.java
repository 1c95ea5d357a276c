package io.tarn.query.syntax;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Token.Kind;
import io.tarn.query.syntax.Tokens.Span;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** ClickHouse clamps a parameter to its date type, and a literal to that of the date it is compared with. These are read as wide times first. */
final class DateLiterals {
    private static final Pattern DATE = Pattern.compile("(?s)(\\d{4})[-/]\\d\\d?[-/]\\d\\d?.*");
    private static final Pattern NARROW_TYPE =
            Pattern.compile("(?i)\\bDate(?:32)?\\b|\\bDateTime(?:32)?\\b(?: ?\\(('[^']*')\\))?");
    private static final String[] COMPARISON = {"<", ">", "=", "!"};

    private static final String[] OTHER_CLAUSES = {"SELECT", "GROUP", "HAVING", "QUALIFY", "ORDER", "WITH"};
    /** Starts a year that not even the lake's dates hold. */
    private static final String BEYOND = "(0|1[0-8]|2[3-9]|[3-9])";

    private static final int LONG_LIST = 200;

    private final Tokens tokens;
    private final Edits edits;

    private final boolean hasArrayJoin;

    /** By where a member starts, where its list after IN opens. */
    private final Map<Integer, Integer> lists = new HashMap<>();

    /** The tokens in a condition on rows, where no aggregate can be. */
    private final BitSet inFilter = new BitSet();

    private final Set<Map.Entry<Span, Boolean>> watched = new HashSet<>();

    DateLiterals(Tokens tokens, Edits edits) {
        this.tokens = tokens;
        this.edits = edits;
        hasArrayJoin = IntStream.range(0, tokens.size())
                .anyMatch(index -> tokens.get(index).is("arrayJoin"));
    }

    /** Takes each token in turn. */
    void visit(int index) {
        var span = new Span(index, tokens.after(index));
        int previous = tokens.opening(index) - 1;
        inFilter.set(
                index,
                tokens.isKeyword(index, "WHERE", "PREWHERE", "ON")
                        || (previous >= 0 && inFilter.get(previous) && !tokens.isKeyword(index, OTHER_CLAUSES)));
        if (tokens.get(index).is("(", "[")
                && tokens.isKeyword(index - 1, "IN")
                && !tokens.get(index + 1).is("SELECT", "WITH")) {
            tokens.split(
                            new Span(index + 1, span.end() - 1),
                            part -> tokens.get(part).is(","))
                    .forEach(member -> lists.put(member.start(), index));
        }
        boolean isParameter = tokens.get(index).is("{")
                && tokens.get(index + 1).isName()
                && tokens.get(index + 2).is(":");
        if (isFar(tokens.get(index)) || (isParameter && tokens.get(index + 3).is("String"))) {
            compared(span, lists.getOrDefault(index, -1));
        } else if (isParameter && !tokens.get(index - 1).is("OF", "TIMESTAMP")) {
            parameter(span);
        }
    }

    /** Whether it is text with a date that some date type cannot hold. */
    static boolean isFar(Token token) {
        var date = DATE.matcher(token.kind() == Kind.STRING ? token.value() : "");
        return date.matches()
                && (date.group(1).compareTo("1970") < 0 || date.group(1).compareTo("2105") > 0);
    }

    private void parameter(Span span) {
        var type = tokens.text(new Span(span.start() + 3, span.end() - 1));
        var wide = NARROW_TYPE
                .matcher(type)
                .replaceAll(narrow -> Matcher.quoteReplacement(
                        narrow.group(1) == null ? "DateTime64(0)" : "DateTime64(0, " + narrow.group(1) + ")"));
        if (!wide.equals(type)) {
            edits.replace(
                    span,
                    "CAST({%s:%s}, %s)"
                            .formatted(
                                    tokens.get(span.start() + 1).text(),
                                    wide,
                                    Quote.text(type.replaceAll("(?i)\\bDate\\b", "Date32"))));
        }
    }

    /** @param list where the list after IN opens, of which it is a member; else -1 */
    private void compared(Span literal, int list) {
        boolean listed = list >= 0;
        boolean isBeyond = tokens.get(literal.start()).value().matches("(?s)" + BEYOND + ".*");
        // ClickHouse takes only so many expressions.
        if (listed && tokens.after(list) - list > LONG_LIST && !isBeyond) {
            return;
        }
        var other = listed ? operandBefore(list - 1) : otherOperand(literal);
        if (other.start() == other.end() || !endsOperand(literal.end())) {
            return;
        }
        if (inFilter.get(literal.start()) && !hasArrayJoin) {
            widen(literal, other, listed);
        } else if (watched.add(Map.entry(other, isBeyond))) {
            watch(other, tokens.text(literal));
        }
    }

    /** The type of an aggregate is no constant to ClickHouse, so here the comparison fails where clamping could change it. */
    private void watch(Span other, String literal) {
        var unsure =
                ("(match(toTypeName(%1$s), '^([A-Za-z]+[(])*Date32') AND match(%2$s, '^%3$s') AND toString(%1$s) NOT BETWEEN '1900-01-02' AND '2299-12-30')"
                                + " OR (match(toTypeName(%1$s), '^([A-Za-z]+[(])*Date(Time)?([()]|$)') AND NOT match(%2$s, '^(19[7-9]|20)') AND toString(%1$s) NOT BETWEEN '1970-01-01 00:00:01' AND '2106')")
                        .formatted(edits.operand(other), literal, BEYOND);
        edits.replace(
                other,
                "if(throwIf(ifNull(%s, 0), 'a date is compared with text that its type would clamp. Write the text as toDateTime64(text, 6)'), %s, %2$s)"
                        .formatted(unsure, edits.text(other)));
    }

    private void widen(Span literal, Span other, boolean listed) {
        var type = "toTypeName(%s)".formatted(edits.operand(other));
        // Text is right as it is for a DateTime64, and takes the zone of a time that it is compared with.
        var narrow = "match(%s, '^(\\\\w+\\\\()*Date(32|Time)?\\\\b')".formatted(type);
        var zone = "extract(%s, '(''.*'')')".formatted(type);
        var wide = "CAST(%s, if(%s, concat('DateTime64(6', if(empty(%s), '', ', '), %3$s, ')'), 'String'))"
                .formatted(edits.text(literal), narrow, zone);
        edits.replace(
                literal,
                listed
                        ? "CAST(%s, if(%s, if(%s LIKE '%%Time%%', %3$s, 'Date32'), 'String'))"
                                .formatted(wide, narrow, type)
                        : wide);
    }

    /** Empty unless the literal is compared with something. */
    private Span otherOperand(Span literal) {
        int before = literal.start() - 1;
        if (tokens.get(before).is(COMPARISON) && !tokens.get(before - 1).is("-")) {
            while (tokens.get(before - 1).is(COMPARISON)) {
                before--;
            }
            return operandBefore(before);
        }
        int between = tokens.isKeyword(before, "AND") ? operandBefore(before).start() - 1 : before;
        if (tokens.isKeyword(between, "BETWEEN")) {
            return operandBefore(between);
        }
        int start = literal.end();
        while (tokens.get(start).is(COMPARISON) || tokens.isKeyword(start, "NOT", "BETWEEN")) {
            start++;
        }
        int end = start;
        while (start > literal.end()
                && end < tokens.size()
                && (end == start
                        || tokens.startOfPrimary(tokens.after(end) - 1) == start
                        || tokens.get(end).is("."))) {
            end = tokens.after(end);
        }
        return new Span(start, startsOperand(before) ? end : start);
    }

    private Span operandBefore(int operator) {
        int end = operator;
        while (tokens.isKeyword(end - 1, "NOT", "GLOBAL")) {
            end--;
        }
        int start = end;
        while (!startsOperand(start - 1)) {
            if (tokens.isKeyword(start - 1, "END", "IS", "IN", "LIKE", "AS", "FROM")) {
                return new Span(end, end);
            }
            start = tokens.opening(start - 1);
        }
        return new Span(start, end);
    }

    /** Whether this token binds less tightly than arithmetic does. */
    private boolean startsOperand(int index) {
        return index < 0
                || tokens.get(index).is("(", "[", "{", ",", "?")
                || tokens.get(index).is(COMPARISON)
                || tokens.isLooseWord(index)
                || isLoneColon(index);
    }

    private boolean endsOperand(int index) {
        return !tokens.get(index).is("+", "-", "|", "[", ".") && !tokens.isAfterColons(index + 2);
    }

    private boolean isLoneColon(int index) {
        return tokens.get(index).is(":")
                && !tokens.get(index - 1).is(":")
                && !tokens.get(index + 1).is(":");
    }
}
