package io.tarn.query.syntax;

import io.tarn.common.stream.TableName;
import io.tarn.query.syntax.Tokens.Span;
import org.jspecify.annotations.Nullable;

/**
 * A place where a statement names a table as {@code namespace.table}.
 *
 * @param span the name, with its time travel and its alias
 * @param joinable whether it stands in a FROM clause, rather than after IN or DESCRIBE
 */
public record Reference(
        TableName name,
        Span span,
        boolean joinable,
        @Nullable String alias,
        @Nullable AsOf asOf) {
    /**
     * @param byTime whether the value is a time, rather than a snapshot's id
     * @param isParameter whether the value is the name of a parameter
     */
    public record AsOf(boolean byTime, String value, boolean isParameter) {}
}
