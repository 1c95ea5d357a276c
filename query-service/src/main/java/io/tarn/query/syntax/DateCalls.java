package io.tarn.query.syntax;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Token.Kind;
import io.tarn.query.syntax.Tokens.Span;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * ClickHouse clamps text that a date type cannot hold. So each conversion gives the true value, or else fails. Only
 * ClickHouse knows whether an argument is text, and it drops the other branch before it reads a row.
 */
final class DateCalls {
    private static final Pattern CONVERSION = Pattern.compile(
            "(?i:to|parse)(?<type>Date|Date32|DateTime|DateTime32|DateTime64)(?<loose>BestEffort(US)?)?(?<otherwise>OrNull|OrZero|OrDefault)?");
    private static final Pattern CAST_TYPE = Pattern.compile(
            "(?i)(?:LowCardinality\\()?(?:Nullable\\()?(Date|Date32|DateTime|DateTime32|Timestamp)(?:\\('.*'\\))?\\)*");
    private static final Pattern NESTED_TYPE =
            Pattern.compile("(?is).*\\b(Array|Map|Tuple)\\b.*\\b(Date|Date32|DateTime|DateTime32|Timestamp)\\b.*");
    static final Pattern FAR_YEAR =
            Pattern.compile("\\b(0\\d{3}|1[0-8]\\d\\d|19[0-6]\\d|2[1-9]\\d\\d|[3-9]\\d{3})[-/]\\d\\d?[-/]\\d");
    private static final Pattern MAKER = Pattern.compile("(make|YYYYMMDDTo)(Date|Date32|DateTime|DateTime64)");
    private static final Pattern GIVES_TIME = Pattern.compile(
            "(?i)(to(Date|StartOf|Monday|LastDay|TimeZone)|parseDateTime|makeDate|now|today|yesterday).*|date_?trunc|date");
    private static final Pattern GIVES_NO_TEXT = Pattern.compile(GIVES_TIME.pattern() + "|toU?Int.*");

    private final Tokens tokens;
    private final Edits edits;

    DateCalls(Tokens tokens, Edits edits) {
        this.tokens = tokens;
        this.edits = edits;
    }

    /** Takes each token in turn, and a conversion where it ends, so from the inside out. */
    void visit(int index) {
        int name = tokens.opening(index) - 1;
        if (tokens.get(index).is(")")
                && tokens.isCall(name)
                && !tokens.get(name - 1).is(".", "AS")
                && !tokens.isAfterColons(name)) {
            call(new Span(name, index + 1));
        } else if (tokens.isAfterColons(index)) {
            colons(index);
        } else if (tokens.get(index - 1).is("DATE", "TIMESTAMP")
                && !tokens.get(index - 2).is("OF")
                && DateLiterals.isFar(tokens.get(index))) {
            var wide = "toDateTime64(%s, 0)".formatted(tokens.get(index).text());
            edits.replace(
                    new Span(index - 1, index + 1), tokens.get(index - 1).is("DATE") ? "toDate32(" + wide + ")" : wide);
        }
    }

    private void call(Span call) {
        var function = tokens.get(call.start());
        var name = function.is("DATE") ? "toDate" : function.value();
        var inside = new Span(call.start() + 2, call.end() - 1);
        var conversion = CONVERSION.matcher(name);
        var maker = MAKER.matcher(name);
        if (inside.start() == inside.end()) {
            return;
        }
        if (function.is("CAST", "accurateCast", "accurateCastOrNull", "accurateCastOrDefault")) {
            cast(call, inside);
        } else if (conversion.matches() && name.startsWith("parse") == (conversion.group("loose") != null)) {
            convert(call, arguments(inside), name, conversion.group("type"));
        } else if (maker.matches()) {
            var year = edits.operand(arguments(inside).getFirst());
            edits.replace(
                    call,
                    checked(
                            edits.text(call),
                            maker.group(1).equals("make") ? year : "intDiv(%s, 10000)".formatted(year),
                            maker.group(2)));
        } else if (name.equals("JSONExtract")) {
            extraction(call, arguments(inside));
        } else {
            new DateOverflows(tokens, edits).visit(call, arguments(inside));
        }
    }

    private void convert(Span call, List<Span> arguments, String name, String type) {
        var value = arguments.getFirst();
        var rest = edits.text(new Span(value.end(), call.end()));
        if (name.matches("toDate(32)?(OrNull)?")) {
            var otherwise = name.endsWith("OrNull") ? "OrNull" : "";
            var text = edits.operand(value);
            var wide = "toDate32%s(%s%s".formatted(otherwise, text, rest);
            var whole = "toDate32(parseDateTime64BestEffort%s(toString(%s), 3))".formatted(otherwise, text);
            edits.replace(
                    call,
                    ifText(
                            value,
                            "if(%s IN ('1900-01-01', '2299-12-31'), %s, %1$s)".formatted(wide, whole),
                            ifNumber(value, wide, "Date32")));
        } else if (name.equals("toDateTime") && isFarLiteral(value)) {
            edits.replace(call, "toDateTime64(%s, 0%s".formatted(edits.text(value), rest));
        } else if (!type.equals("DateTime64")) {
            check(call, value, type);
        } else if (!name.equals("toDateTime64")
                && arguments.size() > 1
                && tokens.text(arguments.get(1)).equals("0")) {
            // Without a fraction, these give a DateTime.
            check(call, value, "DateTime");
        }
    }

    private void extraction(Span call, List<Span> arguments) {
        var type = arguments.getLast();
        var date = CAST_TYPE.matcher(tokens.get(type.start()).value().replace(" ", ""));
        if (arguments.size() > 1 && date.matches()) {
            var text = "JSONExtractString(%s)".formatted(edits.operand(new Span(call.start() + 2, type.start() - 1)));
            edits.replace(call, checked(edits.text(call), yearOf(text), date.group(1)));
        }
    }

    private void cast(Span call, Span inside) {
        var parts = tokens.split(
                inside,
                index -> tokens.get(index).is(",")
                        || (tokens.get(index).is("AS")
                                && tokens.get(call.start()).is("CAST")));
        if (parts.size() > 1) {
            var type = tokens.get(call.start()).is("CAST") ? parts.getLast() : parts.get(1);
            var first = tokens.get(type.start());
            castTo(call, parts.getFirst(), first.kind() == Kind.STRING ? first.value() : tokens.text(type));
        }
    }

    private void colons(int type) {
        var name = new Span(type, tokens.isCall(type) ? tokens.after(type + 1) : type + 1);
        var value = new Span(tokens.startOfPrimary(type - 3), type - 2);
        if (value.start() < value.end()) {
            castTo(new Span(value.start(), name.end()), value, tokens.text(name));
        }
    }

    private void castTo(Span cast, Span value, String type) {
        var date = CAST_TYPE.matcher(type.replace(" ", ""));
        if (date.matches() && isFarLiteral(value) && date.group(1).equalsIgnoreCase("Date32")) {
            edits.replace(value, "toDateTime64(%s, 0)".formatted(edits.text(value)));
        } else if (date.matches()) {
            check(cast, value, date.group(1));
        } else if (NESTED_TYPE.matcher(type).matches()) {
            checkMembers(cast, value);
        }
    }

    /** Whatever the members' types, a cast that clamps none keeps each far year of the text. */
    private void checkMembers(Span cast, Span value) {
        boolean mayBeFar = IntStream.range(value.start(), value.end())
                .mapToObj(tokens::get)
                .anyMatch(token ->
                        token.isName() || FAR_YEAR.matcher(token.value()).find());
        if (mayBeFar) {
            var text = edits.operand(cast);
            var years = "arraySort(extractAll(ifNull(toString(%s), ''), %s))";
            var pattern = Quote.text(FAR_YEAR.pattern());
            var checked =
                    "if(throwIf(%s != %s, 'this cast would clamp a date inside an array, map or tuple. Convert each with toDate(text) or toDateTime64(text, 6), which take every year'), %s, %3$s)"
                            .formatted(
                                    years.formatted(edits.text(value), pattern), years.formatted(text, pattern), text);
            edits.replace(cast, ifText(value, checked, text));
        }
    }

    private void check(Span conversion, Span value, String type) {
        var text = edits.text(conversion);
        var safe = ifText(value, checked(text, yearOf(edits.operand(value)), type), ifNumber(value, text, type));
        if (!safe.equals(text)) {
            edits.replace(conversion, safe);
        }
    }

    private static String yearOf(String text) {
        return "toYear(parseDateTime64BestEffortOrNull(toString(%s), 3))".formatted(text);
    }

    /** A number counts seconds, or for a date days if it is small. */
    private String ifNumber(Span value, String conversion, String type) {
        var first = tokens.get(value.start());
        boolean isSafeLiteral = value.end() == value.start() + 1
                && (first.kind() == Kind.STRING || first.text().matches("\\d{1,9}|[1-3]\\d{9}"));
        if (isSafeLiteral || GIVES_TIME.matcher(calledName(value)).matches()) {
            return conversion;
        }
        var range = type.equalsIgnoreCase("Date32")
                ? "-25567 AND 10413791999"
                : type.equalsIgnoreCase("Date") ? "0 AND 5662310399" : "0 AND 4294967295";
        return "if(match(toTypeName(%1$s), 'Int|Float'), %2$s + throwIf(ifNull(toFloat64OrNull(toString(%1$s)) NOT BETWEEN %3$s, 0), 'this conversion would clamp a number to the years of its type. Use toDateTime64(seconds, 0), which takes every year'), %2$s)"
                .formatted(edits.operand(value), conversion, range);
    }

    private static String checked(String conversion, String year, String type) {
        int first = type.matches("(?i)Date32|DateTime64") ? 1900 : 1970;
        int last = first == 1900 ? 2299 : type.equalsIgnoreCase("Date") ? 2148 : 2105;
        return "(%s + throwIf(ifNull((%s) NOT BETWEEN %d AND %d, 0), 'a date lies outside the years %3$d to %4$d, to which this conversion would clamp it. Use toDate(text) or toDateTime64(text, 6), which take every year'))"
                .formatted(conversion, year, first, last);
    }

    private String ifText(Span value, String forText, String otherwise) {
        var first = tokens.get(value.start());
        boolean alone = value.end() == value.start() + 1;
        boolean isSafe = alone
                ? first.kind() == Kind.NUMBER
                        || (first.kind() == Kind.STRING && first.value().matches("20\\d\\d-\\d\\d-\\d\\d.*"))
                : GIVES_NO_TEXT.matcher(calledName(value)).matches();
        return isSafe
                ? otherwise
                : "if(toTypeName(%s) LIKE '%%String%%', %s, %s)".formatted(edits.operand(value), forText, otherwise);
    }

    /** Empty unless the value is one call. */
    private String calledName(Span value) {
        return tokens.isCall(value.start()) && tokens.after(value.start() + 1) == value.end()
                ? tokens.get(value.start()).value()
                : "";
    }

    private boolean isFarLiteral(Span value) {
        return value.end() == value.start() + 1 && DateLiterals.isFar(tokens.get(value.start()));
    }

    private List<Span> arguments(Span inside) {
        return tokens.split(inside, index -> tokens.get(index).is(","));
    }
}
