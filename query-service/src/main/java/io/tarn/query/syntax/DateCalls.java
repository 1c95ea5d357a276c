package io.tarn.query.syntax;

import io.tarn.query.syntax.Token.Kind;
import io.tarn.query.syntax.Tokens.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** ClickHouse's narrow date types clamp text that they cannot hold, so conversions are turned to wider types. */
final class DateCalls {
    private static final Pattern DATE = Pattern.compile("(\\d{4})-\\d\\d-\\d\\d.*");

    private DateCalls() {}

    static Map<Span, String> widened(Tokens tokens) {
        var edits = new HashMap<Span, String>();
        for (int index = 0; index < tokens.size(); index++) {
            var token = tokens.get(index);
            if (isFarLiteral(token) && isCastToDate(tokens, index)) {
                edits.put(new Span(index, index + 1), wide(token));
            }
            if (token.kind() != Kind.WORD || tokens.get(index - 1).is(".", "AS", "OF") || namesType(tokens, index)) {
                continue;
            }
            boolean toDate = token.is("toDate", "toDate32", "DATE");
            if (!toDate && !token.is("toDateTime", "TIMESTAMP")) {
                continue;
            }
            boolean called = tokens.isCall(index);
            var argument = tokens.get(index + (called ? 2 : 1));
            if (isFarLiteral(argument) && (!called || tokens.get(index + 3).is(")"))) {
                var wide = wide(argument);
                edits.put(new Span(index, index + (called ? 4 : 2)), toDate ? "toDate32(" + wide + ")" : wide);
            } else if (called && isFarLiteral(argument) && tokens.get(index + 3).is(",") && token.is("toDateTime")) {
                edits.put(new Span(index, index + 4), "toDateTime64(" + argument.text() + ", 0, ");
            } else if (called && token.is("toDate", "DATE")) {
                edits.put(new Span(index, index + 1), "toDate32");
            }
        }
        return edits;
    }

    /** After {@code ::}, or in a parameter such as <code>{day:Date}</code>. A single colon also ends {@code c ? a : b}. */
    private static boolean namesType(Tokens tokens, int index) {
        return tokens.get(index - 1).is(":")
                && (tokens.get(index - 2).is(":") || tokens.get(index - 3).is("{"));
    }

    private static String wide(Token literal) {
        return "toDateTime64(" + literal.text() + ", 0)";
    }

    private static boolean isCastToDate(Tokens tokens, int literal) {
        boolean inCast =
                tokens.get(literal - 2).is("CAST") && tokens.get(literal + 1).is("AS", ",");
        boolean beforeColons =
                tokens.get(literal + 1).is(":") && tokens.get(literal + 2).is(":");
        int type = literal + (inCast ? 2 : 3);
        return (inCast || beforeColons)
                && tokens.get(type + (tokens.get(type).is("Nullable") ? 2 : 0))
                        .value()
                        .matches("(?i)(Nullable\\()?Date(32|Time)?\\)?");
    }

    private static boolean isFarLiteral(Token token) {
        var date = DATE.matcher(token.kind() == Kind.STRING ? token.value() : "");
        return date.matches()
                && (date.group(1).compareTo("1970") < 0 || date.group(1).compareTo("2105") > 0);
    }
}
