package io.tarn.query.load.run;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Tells failures that records cause from those of a server, for which no record may be blamed. */
final class Faults {
    private static final Pattern OF_VALUES = Pattern.compile(
            "\\((CANNOT_PARSE_\\w+|CANNOT_READ_(ARRAY|MAP)_FROM_TEXT|CANNOT_CONVERT_TYPE|CANNOT_INSERT_NULL\\w+|INCORRECT_DATA"
                    + "|FUNCTION_THROW_IF\\w+|DECIMAL_OVERFLOW|ILLEGAL_DIVISION|VALUE_IS_OUT_OF_RANGE\\w+|ARGUMENT_OUT_OF_BOUND"
                    + "|BAD_ARGUMENTS|UNKNOWN_ELEMENT_OF_ENUM|TOO_LARGE_(STRING|ARRAY)_SIZE|ATTEMPT_TO_READ_AFTER_EOF|TOO_DEEP_RECURSION"
                    + "|SIZES_OF_ARRAYS_DONT_MATCH|UNEXPECTED_DATA_AFTER_PARSED_VALUE|NOT_FOUND_COLUMN_IN_BLOCK)\\)$");
    private static final Pattern DETAILS = Pattern.compile(
            "(?s)(: while executing|: \\(at row|\\s*\\(at row|: While executing|[:.]? [Ii]n scope |\\nRow \\d).*");
    private static final Pattern HINT = Pattern.compile("Maybe you meant: \\[[^]]*]");
    private static final int LONGEST_REASON = 500;

    private Faults() {}

    /** For a quick attempt, which only notes that a careful one is needed. */
    static TarnException suspicion() {
        return new TarnException(ErrorCode.BAD_RECORD, "a record of this run does not fit.");
    }

    /** Whether a closer look at the records may help. New fields and other types can also mend the SQL. */
    static boolean mayBeOfRecords(TarnException failure) {
        return switch (failure.code()) {
            case BAD_RECORD, INVALID_SQL, UNKNOWN_COLUMN, UNSUPPORTED_TYPE -> true;
            default -> isOfValues(failure);
        };
    }

    /** Runs a test of some records, and tells what is wrong with them. Other failures pass. */
    static Optional<String> in(Supplier<Optional<String>> test) {
        try {
            return test.get();
        } catch (TarnException failure) {
            if (!isOfValues(failure)) {
                throw failure;
            }
            return Optional.of(brief(failure));
        }
    }

    /** Without the generated SQL that ClickHouse quotes. */
    static String brief(TarnException failure) {
        var reason = DETAILS.matcher(failure.detail()).replaceAll("").replaceFirst("[.: ]*$", "");
        var hint = HINT.matcher(failure.detail());
        return reason.substring(0, Math.min(reason.length(), LONGEST_REASON))
                + (hint.find() && !reason.contains(hint.group()) ? ". " + hint.group() : "") + ".";
    }

    /** Halves a range of records until those are left that fail the test alone. */
    static void find(
            long from, long to, BiFunction<Long, Long, Optional<String>> test, BiConsumer<Long, String> found) {
        var reason = from == to ? Optional.<String>empty() : in(() -> test.apply(from, to));
        if (reason.isPresent() && to - from == 1) {
            found.accept(from, reason.get());
        } else if (reason.isPresent()) {
            long middle = from + (to - from) / 2;
            find(from, middle, test, found);
            find(middle, to, test, found);
        }
    }

    private static boolean isOfValues(TarnException failure) {
        return OF_VALUES.matcher(failure.detail()).find();
    }
}
