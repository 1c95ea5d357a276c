package io.tarn.query.load.type;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.type.ColumnType.Scalar;
import java.util.regex.Pattern;

/** SQL that converts one value exactly, or gives NULL. Most conversions go through the value's text. */
final class Scalars {
    /** ClickHouse would read a month or day of 00, as MySQL writes them, as 01. */
    private static final String DAY = "[1-9]\\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])";

    private static final String CLOCK = "[ T]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d%s)?( ?(Z|UTC|[-+]\\d\\d(:?\\d\\d)?))?";

    /** The dates and times of ISO 8601. Forms such as 01/02/2024 mean different days to different people. */
    static final Pattern TIME = Pattern.compile(DAY + "(" + CLOCK.formatted("(\\.(?<fraction>\\d{1,9}))?") + ")?");

    private Scalars() {}

    static String orNull(String x, Scalar from, Scalar to) {
        if (from.is("U?Int\\d+|Bool") && to.is("U?Int\\d+|Float\\d+")) {
            return accurate(x, to);
        }
        if (from.is("DateTime(64)?") && to.is("DateTime(64)?")) {
            return instant(x, from, to);
        }
        var text = text(x, from, to);
        return switch (to.name().replaceFirst("^(U?Int|B?Float|Enum)\\d+$", "$1")) {
            case "Int", "UInt" -> integer(text, to);
            case "Float", "BFloat" -> floating(text, to);
            case "Decimal" -> decimal(text, to);
            case "Date" -> day(text, "1970-01-01", "2149-06-06");
            case "Date32" -> day(text, "1900-01-01", "2299-12-31");
            case "DateTime" -> seconds(time(text, 0, zone(to, 0)));
            case "DateTime64" -> time(text, to.number(0), zone(to, 1));
            case "FixedString" -> "if(length(%1$s) <= %2$d, %1$s, NULL)".formatted(text, to.number(0));
            case "Enum" -> "if(%1$s IN (%2$s), %1$s, NULL)".formatted(text, labels(to));
            case "Bool", "UUID", "IPv4", "IPv6" -> accurate("trimBoth(" + text + ")", to);
            default -> unchanged(text, to);
        };
    }

    private static String text(String x, Scalar from, Scalar to) {
        if (from.is("String")) {
            return x;
        }

        if (from.is("Float64") && to.is("Decimal")) {
            // Arithmetic leaves noise in a float's last digits: 3 * 19.99 is 59.96999999999999.
            return "if(abs(%1$s - round(%1$s, %2$d)) <= abs(%1$s) * 1e-14, toString(round(%1$s, %2$d)), toString(%1$s))"
                    .formatted(x, to.number(1));
        }
        return "toString(" + x + ")";
    }

    /** Data frames write 3.0 for 3, and JSON has true for 1. */
    private static String integer(String text, Scalar to) {
        var tidy = "multiIf(%1$s = 'true', '1', %1$s = 'false', '0', replaceRegexpAll(%1$s, '^ +|(\\\\.0*)? *$', ''))"
                .formatted(text);
        return to.is(".*(128|256)")
                ? unchanged(tidy, to)
                : "if(isNull(%1$s), %2$s, %1$s)".formatted(accurate(text, to), accurate(tidy, to));
    }

    /** Rounding to the nearest float is the type's nature. Reaching infinity or zero that way is not. */
    private static String floating(String text, Scalar to) {
        var number = "to%sOrNull(trimBoth(%s))".formatted(to.name(), text);
        return "multiIf(isInfinite(%1$s), if(%2$s ILIKE '%%inf%%', %1$s, NULL), %1$s = 0, if(%3$s, NULL, %1$s), %1$s)"
                .formatted(number, text, match(text, "[^eE]*[1-9].*"));
    }

    private static String decimal(String text, Scalar to) {
        var plain = "if(%2$s, toString(toDecimal256OrNull(%1$s, 46)), trimBoth(%1$s))"
                .formatted(text, match(text, "[-+]?\\d(\\.\\d{1,17})?[eE][-+]?[012]?\\d"));
        var digits = "[-+]?0*\\d{0,%d}(\\.\\d{0,%d}0*)?".formatted(to.number(0) - to.number(1), to.number(1));
        return accurate("if(%2$s AND match(%1$s, '[0-9]'), %1$s, NULL)".formatted(plain, match(plain, digits)), to);
    }

    private static String instant(String x, Scalar from, Scalar to) {
        int digits = to.is("DateTime") ? 0 : to.number(0);
        var inReach = to.is("DateTime") ? seconds(x) : digits > 6 ? within(x, "1678-01-01", "2262-01-01") : x;
        return from.is("DateTime") || from.number(0) <= digits
                ? inReach
                : "if(toDateTime64(%1$s, %2$d) = %1$s, %3$s, NULL)".formatted(x, digits, inReach);
    }

    private static String day(String text, String first, String last) {
        var time = time(text, 0, "'UTC'");
        return "toDate32(if(toInt64(%s) %% 86400 = 0, %s, NULL))".formatted(time, within(time, first, last));
    }

    /** Also Unix seconds and milliseconds. */
    private static String time(String given, int digits, String zone) {
        var trimmed = "trimBoth(" + given + ")";
        var text = "if(length(%1$s) = 13, replaceRegexpOne(%1$s, '^([0-9]{10})([0-9]{3})$', '\\\\1.\\\\2'), %1$s)"
                .formatted(trimmed);
        var fraction = "(\\.\\d{0,%d}0*)?".formatted(digits);
        var form = match(text, "%s(%s)?|\\d{9,10}%s".formatted(DAY, CLOCK.formatted(fraction), fraction));
        // Nanoseconds run out in these years.
        var reach = digits <= 6 ? "" : " AND left(%s, 4) BETWEEN '1678' AND '2261'".formatted(text);
        var checked = "if(%s%s%s, %s, NULL)"
                .formatted(form, reach, zone.equals("'UTC'") ? "" : " AND " + occurs(text, zone), text);
        var quickly =
                zone.equals("'UTC'") ? "if(%s, %s, %s)".formatted(isUsualTime(given, digits), given, checked) : checked;
        // With no digits, the result would be a DateTime, and clamped.
        return "parseDateTime64BestEffortOrNull(%s, %d, %s)".formatted(quickly, Math.max(1, digits), zone);
    }

    /** A short cut for most times. ClickHouse compiles a pattern without alternatives, which is then four times as fast. */
    private static String isUsualTime(String text, int digits) {
        var form = "20\\d\\d-\\d\\d-\\d\\d[ T][012]\\d:[0-5]\\d:[0-5]\\d(\\.%s)?Z?"
                .formatted(digits == 0 ? "0+" : "\\d{1,%d}".formatted(digits));
        return "least(%s, position(%s, '-00') = 0, substring(%2$s, 12, 2) < '24')".formatted(match(text, form), text);
    }

    /** Within the range of a DateTime. */
    private static String seconds(String time) {
        return "accurateCastOrNull(toInt64(%s), 'UInt32')".formatted(time);
    }

    /** ClickHouse would shift a local time that the zone's clocks skip. Unix times and those with an offset are not local. */
    private static String occurs(String text, String zone) {
        return "(%3$s OR toString(parseDateTime64BestEffortOrNull(%1$s, 1, %2$s)) = toString(parseDateTime64BestEffortOrNull(%1$s, 1, 'UTC')))"
                .formatted(text, zone, match(text, "[\\d.]+|.{16,}[-+ZU].*"));
    }

    /** A NULL still carries a value, and a later cast fails if that is out of its range. */
    private static String within(String time, String first, String last) {
        var nearest = "greatest(least(%s, toDateTime64('%s', 0, 'UTC')), toDateTime64('%s', 0, 'UTC'))"
                .formatted(time, last, first);
        return "if(%1$s = %2$s, %2$s, NULL)".formatted(time, nearest);
    }

    private static String zone(Scalar type, int argument) {
        return argument < type.arguments().size() ? type.arguments().get(argument) : "'UTC'";
    }

    private static String labels(Scalar type) {
        return type.arguments().stream()
                .map(label -> label.substring(0, label.lastIndexOf('=')))
                .collect(joining(", "));
    }

    /** For types whose parser checks nothing: the value must print as it was given. */
    private static String unchanged(String text, Scalar to) {
        return "if(toString(%1$s) = %2$s, %1$s, NULL)".formatted(accurate(text, to), text);
    }

    private static String accurate(String x, Scalar to) {
        return "accurateCastOrNull(%s, %s)".formatted(x, Quote.text(to.bare()));
    }

    private static String match(String text, String whole) {
        return "match(%s, %s)".formatted(text, Quote.text("^(" + whole + ")$"));
    }
}
