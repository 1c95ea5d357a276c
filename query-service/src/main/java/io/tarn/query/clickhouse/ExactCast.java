package io.tarn.query.clickhouse;

/**
 * A conversion in SQL that fails where ClickHouse's own would wrap, round, cut or give null.
 *
 * @param value the converted value
 * @param check a condition for WHERE, which is true or throws
 */
public record ExactCast(String value, String check) {
    /** @param from the type of the expression, which the value must come back as unchanged */
    public static ExactCast of(String expression, String from, String to, String column) {
        var value = "accurateCast(%s, %s)".formatted(expression, Quote.text(nullable(to)));
        return new ExactCast(
                value,
                "NOT throwIf(NOT ifNull(CAST(%s, %s) = %s, %3$s IS NULL), %s)"
                        .formatted(
                                value,
                                Quote.text(nullable(from)),
                                expression,
                                Quote.text("column %s has a value that does not fit %s".formatted(column, to))));
    }

    /** The type with room for null, if it can have it. */
    public static String nullable(String type) {
        var lowCardinality = "LowCardinality(";
        if (type.startsWith(lowCardinality) && type.endsWith(")")) {
            return lowCardinality
                    + nullable(type.substring(lowCardinality.length(), type.length() - 1)
                            .strip()) + ")";
        }
        return type.matches("(?s)(Nullable|Array|Map|Tuple)\\(.*") ? type : "Nullable(" + type + ")";
    }
}
