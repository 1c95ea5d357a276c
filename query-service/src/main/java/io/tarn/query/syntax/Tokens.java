package io.tarn.query.syntax;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The tokens of one statement or expression, whose brackets are known to match. */
public final class Tokens {
    private static final int DEEPEST = 300;

    private static final String[] LOOSE_WORDS =
            "SELECT DISTINCT WITH WHERE PREWHERE HAVING QUALIFY ON BY AND OR NOT BETWEEN CASE WHEN THEN ELSE"
                    .split(" ", -1);

    private final List<Token> tokens;
    /** For each bracket, the index of its partner, and for any other token its own. */
    private final int[] partners;

    public Tokens(String sql) {
        tokens = Lexer.split(sql);
        while (!tokens.isEmpty() && tokens.getLast().is(";")) {
            tokens.removeLast();
        }
        partners = IntStream.range(0, tokens.size()).toArray();
        matchBrackets();
    }

    /** From {@code start} up to but not including {@code end}. */
    public record Span(int start, int end) {}

    /** Checks that a field of a definition is one expression over a row's columns, and returns it in brackets. */
    public static String expression(String field, String text) {
        var tokens = new Tokens(text);
        if (tokens.split(tokens.all(), index -> tokens.get(index).is(",")).size() > 1) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "'%s' in the field '%s' is a list. Give one expression.".formatted(text, field));
        }
        return "(" + expressions(field, text) + ")";
    }

    /** As {@link #expression}, for a list, which it returns without brackets. */
    public static String expressions(String field, String text) {
        var tokens = new Tokens(text);
        if (tokens.size() == 0
                || IntStream.range(0, tokens.size())
                        .anyMatch(index -> tokens.isKeyword(index, "SELECT", "OVER", "arrayJoin"))
                || !ReferenceFinder.find(tokens).isEmpty()) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "'%s' in the field '%s' is empty, or has a subquery, a window or arrayJoin. Do that in a silver layer."
                            .formatted(text, field));
        }
        return tokens.text(tokens.all());
    }

    public int size() {
        return tokens.size();
    }

    public Span all() {
        return new Span(0, size());
    }

    /** Past either end, a token that is nothing. */
    public Token get(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : Token.NONE;
    }

    /** As {@link Token#is}, but not where the word can only be a name. */
    public boolean isKeyword(int index, String... choices) {
        // The dots of 100. and .5 join no names.
        boolean afterDot = get(index - 1).is(".")
                && !(get(index - 2).kind() == Token.Kind.NUMBER && get(index).spaced());
        boolean beforeDot = get(index + 1).is(".")
                && !(get(index + 2).kind() == Token.Kind.NUMBER
                        && get(index + 1).spaced());
        return get(index).is(choices) && !get(index - 1).is("AS") && !afterDot && !beforeDot;
    }

    public boolean isCall(int index) {
        return get(index).isName() && get(index + 1).is("(");
    }

    /** Whether the two words at {@code index} are {@code a.b}, and no part of a longer name. */
    public boolean isDottedPair(int index) {
        return get(index).isName()
                && get(index + 1).is(".")
                && get(index + 2).isName()
                && !get(index - 1).is(".")
                && !get(index + 3).is(".", "(");
    }

    /** The index after the token, or after the whole bracket that it opens. */
    public int after(int index) {
        return Math.max(index, partners[index]) + 1;
    }

    /** The index of the bracket that this token closes, or else its own. */
    int opening(int index) {
        return Math.min(index, partners[index]);
    }

    /** Whether the token starts the type in {@code x::Type}. */
    boolean isAfterColons(int index) {
        return get(index).isName() && get(index - 1).is(":") && get(index - 2).is(":");
    }

    /** Whether it is a word that stands between expressions, even if a bracket follows. */
    boolean isLooseWord(int index) {
        return isKeyword(index, LOOSE_WORDS);
    }

    /** Where the name, literal, call or bracket that ends with this token starts, with any fields, elements and casts. */
    public int startOfPrimary(int last) {
        if (last < 0) {
            return 0;
        }
        int start = opening(last);
        while (true) {
            var before = get(start - 1);
            boolean follows =
                    (before.isName() && !isLooseWord(start - 1) && !before.is("IN", "INTERVAL", "FROM", "LIKE"))
                            || before.is(")", "]");
            if (get(start).is("(", "[") && follows) {
                start = opening(start - 1);
            } else if (before.is(".") && start > 1) {
                start = opening(start - 2);
            } else if (isAfterColons(start) && start > 2) {
                start = opening(start - 3);
            } else if (isKeyword(start, "END")) {
                return last + 1;
            } else {
                return start;
            }
        }
    }

    /** Cuts the span at each token outside brackets that {@code separator} accepts. */
    public List<Span> split(Span span, IntPredicate separator) {
        var parts = new ArrayList<Span>();
        int start = span.start();
        for (int index = start; index < span.end(); index = after(index)) {
            if (separator.test(index)) {
                parts.add(new Span(start, index));
                start = index + 1;
            }
        }
        parts.add(new Span(start, span.end()));
        return parts;
    }

    public String text(Span span) {
        return text(span, Map.of());
    }

    /** @param edits text to put in place of spans, which must not overlap */
    public String text(Span span, Map<Span, String> edits) {
        var byStart = edits.keySet().stream().collect(toMap(Span::start, edited -> edited));
        var text = new StringBuilder();
        int index = span.start();
        while (index < span.end()) {
            var edited = byStart.get(index);
            if (index > span.start() && (get(index).spaced() || edited != null)) {
                text.append(' ');
            }
            text.append(edited == null ? get(index).text() : edits.get(edited));
            index = edited == null ? index + 1 : edited.end();
        }
        return text.toString();
    }

    private void matchBrackets() {
        var open = new ArrayDeque<Integer>();
        for (int index = 0; index < size(); index++) {
            var token = get(index);
            if (token.is("(", "[", "{")) {
                open.push(index);
            } else if (token.is(")", "]", "}")) {
                if (open.isEmpty() || "([{".indexOf(get(open.element()).text()) != ")]}".indexOf(token.text())) {
                    throw refusal("has a '%s' that closes nothing. Check its brackets.".formatted(token.text()));
                }
                partners[index] = open.pop();
                partners[partners[index]] = index;
            } else if (token.is(";")) {
                throw refusal("has more than one statement. Send one at a time.");
            }
            if (open.size() > DEEPEST) {
                throw refusal("nests brackets over %d deep. Simplify it.".formatted(DEEPEST));
            }
        }
        if (!open.isEmpty()) {
            throw refusal("has a '%s' that is never closed. Check its brackets."
                    .formatted(get(open.element()).text()));
        }
    }

    private static TarnException refusal(String cause) {
        return new TarnException(ErrorCode.INVALID_SQL, "the SQL " + cause);
    }
}
