package io.tarn.query.layer;

import static java.util.stream.Collectors.toMap;

import io.tarn.query.clickhouse.Functions;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** An expression over aggregates, such as {@code sum(price) / uniqExact(user)}. Each aggregate has a state of its own. */
record Measure(String name, Tokens tokens, List<State> states) {
    /**
     * @param column its quoted name in the gold table
     * @param parameters such as {@code (0.5)} of a quantile; may be empty
     * @param arguments in their brackets, with any FILTER clause
     */
    record State(Span span, String column, String function, String parameters, String arguments) {
        String plain() {
            return function + parameters + arguments;
        }

        String build() {
            return function + "State" + parameters + arguments;
        }

        String merge() {
            return function + "Merge" + parameters + "(" + column + ")";
        }

        String mergeToState() {
            return function + "MergeState" + parameters + "(" + column + ")";
        }
    }

    static Measure of(String name, String text, Functions functions) {
        var tokens = new Tokens(Tokens.expression("measures", text));
        var states = new ArrayList<State>();
        int index = 0;
        while (index < tokens.size()) {
            if (tokens.isCall(index) && functions.isAggregate(tokens.get(index).value())) {
                var column = Cube.STATE_PREFIX + name + (states.isEmpty() ? "" : "__" + (states.size() + 1));
                states.add(state(tokens, index, Quote.name(column)));
                index = states.getLast().span().end();
            } else {
                index++;
            }
        }
        return new Measure(name, tokens, states);
    }

    /** The expression under its name, with other text in place of each aggregate. */
    String as(Function<State, String> aggregate) {
        var inBrackets = new Span(1, tokens.size() - 1);
        return tokens.text(inBrackets, states.stream().collect(toMap(State::span, aggregate))) + " AS "
                + Quote.name(name);
    }

    private static State state(Tokens tokens, int start, String column) {
        int open = tokens.get(tokens.after(start + 1)).is("(") ? tokens.after(start + 1) : start + 1;
        int close = tokens.after(open);
        int end = tokens.get(close).is("FILTER") ? tokens.after(close + 1) : close;
        var function = tokens.get(start).value();
        int first = open + 1;
        if (tokens.get(first).is("DISTINCT")) {
            function = function.equalsIgnoreCase("count") ? "uniqExact" : function + "Distinct";
            first++;
        } else if (function.equalsIgnoreCase("count") && tokens.get(first).is("*")) {
            first++;
        }
        return new State(
                new Span(start, end),
                column,
                function,
                tokens.text(new Span(start + 1, open)),
                "(" + tokens.text(new Span(first, end)));
    }
}
