package io.tarn.query.syntax;

import io.tarn.query.syntax.Tokens.Span;
import java.util.regex.Pattern;

/** ClickHouse's clock has narrow types, in which {@code today() - INTERVAL 80 YEAR} is 1970. This widens them. */
record ClockCalls(Tokens tokens, Edits edits) {
    private static final String[] DAYS = {"today", "yesterday", "curdate", "current_date"};
    private static final String[] TIMES = {"now", "current_timestamp", "UTCTimestamp", "UTC_timestamp"};
    private static final Pattern MOVES_OR_ROUNDS = Pattern.compile(
            "(?i)(add|subtract)(Date|Interval|Years|Quarters|Months|Weeks|Days|Hours|Minutes|Seconds)|subDate|(date|timestamp)_?(add|sub|trunc)"
                    + "|toStartOf(Day|Week|Month|Quarter|Year)|toLastDayOf\\w+|toMonday");

    /** Takes each token in turn. */
    void visit(int index) {
        boolean isCall = tokens.isCall(index);
        if (!(isCall || tokens.isKeyword(index, "current_date", "current_timestamp"))
                || tokens.get(index - 1).is(".", "AS")) {
            return;
        }
        var clock = new Span(index, isCall ? tokens.after(index + 1) : index + 1);
        if (tokens.get(index).is(DAYS) && (isMoved(clock) || (isCall && !mayBeInDifference(clock)))) {
            edits.replace(clock, "toDate32(%s)".formatted(tokens.text(clock)));
        } else if (tokens.get(index).is(TIMES) && isMoved(clock)) {
            edits.replace(clock, "toDateTime64(%s, 0)".formatted(tokens.text(clock)));
        }
    }

    /** ClickHouse subtracts one date from another only if both are narrow. */
    private boolean mayBeInDifference(Span clock) {
        var next = tokens.get(clock.end() + 1);
        return tokens.get(clock.start() - 1).is("-")
                || (tokens.get(clock.end()).is("-") && next.kind() != Token.Kind.NUMBER && !next.is("{"));
    }

    /** Elsewhere a time stays as it is, since some functions take only the narrow type. */
    private boolean isMoved(Span clock) {
        var amount = tokens.get(clock.end() + 1);
        if (tokens.get(clock.end()).is("+", "-")) {
            return amount.is("INTERVAL") || amount.value().startsWith("toInterval");
        }
        int bracket = clock.start() - 1;
        while (bracket > 0 && !tokens.get(bracket).is("(")) {
            bracket = tokens.opening(bracket) - 1;
        }
        return tokens.get(clock.start() - 1).is("(", ",")
                && tokens.get(clock.end()).is(")", ",")
                && MOVES_OR_ROUNDS.matcher(tokens.get(bracket - 1).value()).matches();
    }
}
