package io.tarn.query.syntax;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.syntax.Tokens.Span;
import java.util.List;
import java.util.regex.Pattern;

/** The functions, other than conversions, in which ClickHouse clamps or wraps a date. Each fails instead. */
record DateOverflows(Tokens tokens, Edits edits) {
    private static final String OUTSIDE_32_BITS = " NOT BETWEEN 0 AND 4294967295";
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "toUnixTimestamp",
                    "Date32|String",
                    "toUnixTimestamp64Second(toDateTime64(%1$s, 0))" + OUTSIDE_32_BITS,
                    "toUnixTimestamp64Second(toDateTime64(x, 0))"),
            new Rule(
                    "toRelative(Week|Day|Hour|Minute|Second)Num",
                    "Date32|DateTime64",
                    "toUnixTimestamp64Second(toDateTime64(%1$s, 0))" + OUTSIDE_32_BITS,
                    "dateDiff on toDateTime64(x, 0)"),
            new Rule(
                    "fromUnixTimestamp(InJodaSyntax)?|(?i:FROM_UNIXTIME)",
                    "Int",
                    "toInt64(%1$s)" + OUTSIDE_32_BITS,
                    "toDateTime64(seconds, 0)"),
            new Rule(
                    "fromDaysSinceYearZero|(?i:FROM_DAYS)",
                    "Int",
                    "%1$s NOT BETWEEN 719528 AND 785063",
                    "fromDaysSinceYearZero32"),
            new Rule("changeYear", "Date", "toYear(%3$s) != (%2$s)", "it on toDateTime64(x, 6)"));
    private static final Pattern NARROW_TYPE = Pattern.compile("(?i)\\bDate(Time|Time32)?\\b");
    private static final Pattern BEYOND_DATE32 =
            Pattern.compile("\\b(0\\d|1[0-8]|2[3-9]|[3-9]\\d)\\d\\d[-/]\\d\\d?[-/]\\d");

    /**
     * @param types those of the first argument with which it can go wrong
     * @param overflows a condition on the first argument, the last argument and the result
     */
    private record Rule(Pattern function, String types, String overflows, String remedy) {
        Rule(String function, String types, String overflows, String remedy) {
            this(Pattern.compile(function), types, overflows, remedy);
        }
    }

    void visit(Span call, List<Span> arguments) {
        var name = tokens.get(call.start()).value();
        if (name.equalsIgnoreCase("values") || name.equalsIgnoreCase("format")) {
            checkInlineTable(name, arguments);
        }
        RULES.stream()
                .filter(rule -> rule.function().matcher(name).matches())
                .forEach(rule -> guard(call, arguments, name, rule));
    }

    private void guard(Span call, List<Span> arguments, String name, Rule rule) {
        var plain = edits.operand(call);
        var first = edits.text(arguments.getFirst());
        edits.replace(
                call,
                "if(match(toTypeName(%1$s), '%2$s'), if(throwIf(match(toTypeName(%1$s), '%2$s') AND ifNull(%3$s, 0), '%4$s would clamp or wrap this date. Use %5$s'), %6$s, %6$s), %6$s)"
                        .formatted(
                                first,
                                rule.types(),
                                rule.overflows().formatted("(" + first + ")", edits.text(arguments.getLast()), plain),
                                name,
                                rule.remedy(),
                                plain));
    }

    /** Its columns are declared in the argument before its rows. A far date is refused in whichever column it stands. */
    private void checkInlineTable(String name, List<Span> arguments) {
        int structure = name.equalsIgnoreCase("values") ? 0 : 1;
        if (arguments.size() < structure + 2) {
            return;
        }
        var columns = tokens.get(arguments.get(structure).start()).value();
        var types = columns.replaceAll("(^|,)\\s*\\S+", " ");
        boolean isNarrow = NARROW_TYPE.matcher(types).find();
        var rows = tokens.text(new Span(
                arguments.get(structure + 1).start(), arguments.getLast().end()));
        var far = (isNarrow ? DateCalls.FAR_YEAR : BEYOND_DATE32).matcher(rows.replace("\\n", " "));
        if ((isNarrow || types.contains("Date32")) && far.find()) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "the table function %s would clamp the year %.4s to a type in '%s'. Declare a String, and convert it with toDate(text) or toDateTime64(text, 6)."
                            .formatted(name, far.group(), columns));
        }
    }
}
