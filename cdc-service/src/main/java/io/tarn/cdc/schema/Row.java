package io.tarn.cdc.schema;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of a query's result. */
record Row(List<@Nullable String> values) {
    static List<Row> all(List<List<@Nullable String>> rows) {
        return rows.stream().map(Row::new).toList();
    }

    boolean isNull(int index) {
        return values.get(index) == null;
    }

    /** Empty for null. */
    String text(int index) {
        return requireNonNullElse(values.get(index), "");
    }

    long number(int index) {
        return Long.parseLong(text(index));
    }
}
