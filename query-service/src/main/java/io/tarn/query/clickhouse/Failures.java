package io.tarn.query.clickhouse;

import io.tarn.common.definition.Secret;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns ClickHouse's error text into a problem that says whose fault it is. */
public final class Failures {
    private static final int LONGEST_MESSAGE = 2_000;
    private static final Pattern PREFIX = Pattern.compile("^Code: \\d+\\. (DB::\\w+: )?");
    private static final Pattern VERSION = Pattern.compile("\\s*\\(version [^()]*(\\([^()]*\\))?\\)\\s*$");
    private static final Pattern NAME = Pattern.compile("\\(([A-Z][A-Z0-9_]+)\\)$");
    private static final Pattern PINNED_READ =
            Pattern.compile("\\(SELECT \\* FROM " + ClickHouseSettings.LAKE_DATABASE + "\\.`([^`]+)`[^()]*\\)");
    private static final Pattern OUTSIDE_READ = Pattern.compile("icebergS3\\('[^']*', '([\\w-]+)\\.[^()]*\\)");
    private static final Pattern FAR_DATE =
            Pattern.compile("Input value (-?\\d+) is out of allowed Date32 range.*?column: (.*?): \\(in file");
    private static final Pattern OUTSIDE_FAULT = Pattern.compile(
            "|.*(S3|DATALAKE|ICEBERG|NETWORK|SOCKET|REMOTE_IO|POCO|STD_EXCEPTION|LOGICAL_ERROR|AUTHENTICATION|PASSWORD"
                    + "|ACCESS_DENIED|FILE|NOT_ENOUGH_SPACE|SIMULTANEOUS|CANCELLED).*");

    private final List<Secret> secrets;

    Failures(List<Secret> secrets) {
        this.secrets = secrets;
    }

    /** Whether ClickHouse gave this name, such as {@code UNKNOWN_TABLE}, to the failure. */
    public static boolean is(TarnException failure, String name) {
        return failure.detail().contains("(" + name + ")");
    }

    TarnException of(String text) {
        var message = VERSION.matcher(PREFIX.matcher(withoutSecrets(text)).replaceFirst(""))
                .replaceFirst("")
                .strip();
        var farDate = FAR_DATE.matcher(message);
        if (farDate.find()) {
            return farDate(farDate.group(2), LocalDate.ofEpochDay(Long.parseLong(farDate.group(1))));
        }
        var found = NAME.matcher(message);
        var name = found.find() ? found.group(1) : "";
        message = PINNED_READ.matcher(message).replaceAll("$1");
        message = OUTSIDE_READ
                .matcher(message)
                .replaceAll(read -> Matcher.quoteReplacement(FileGrant.tableOf(read.group(1))));
        if (message.length() > LONGEST_MESSAGE) {
            message = "%s... (%s)".formatted(message.substring(0, LONGEST_MESSAGE), name);
        }
        return switch (name) {
            case "UNKNOWN_TABLE", "UNKNOWN_DATABASE" ->
                new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        message + " Tables are named namespace.table. SHOW TABLES lists them.");
            case "UNKNOWN_IDENTIFIER" -> new TarnException(ErrorCode.UNKNOWN_COLUMN, message);
            case "TIMEOUT_EXCEEDED", "TOO_SLOW" ->
                new TarnException(ErrorCode.TIMED_OUT, message + " Ask for less, or raise 'timeout'.");
            case "TOO_MANY_ROWS_OR_BYTES" ->
                new TarnException(ErrorCode.TOO_LARGE, message + " Add a LIMIT, or raise 'max_rows'.");
            case "MEMORY_LIMIT_EXCEEDED" ->
                new TarnException(ErrorCode.TOO_LARGE, message + " Ask for less, or allow more memory.");
            default ->
                new TarnException(
                        OUTSIDE_FAULT.matcher(name).matches() ? ErrorCode.CLICKHOUSE_ERROR : ErrorCode.INVALID_SQL,
                        message);
        };
    }

    private static TarnException farDate(String column, LocalDate date) {
        return new TarnException(
                ErrorCode.UNSUPPORTED_TYPE,
                ("column '%s' holds the date %s, and ClickHouse reads only the years 1900 to 2299. The lake has the true value."
                                + " Leave the column out, or give it the type string under 'types' in its job.")
                        .formatted(column, date));
    }

    private String withoutSecrets(String text) {
        var safe = text;
        for (Secret secret : secrets) {
            if (!secret.clearText().isEmpty()) {
                safe = safe.replace(secret.clearText(), Secret.MASK);
            }
        }
        return safe;
    }
}
