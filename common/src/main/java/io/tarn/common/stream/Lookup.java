package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a table's rows as the stream has left them so far, committed or not.
 *
 * @param match the columns to compare
 * @param values one column for each of {@code match}; a row is found, once, if it equals any of these rows
 * @param wanted the columns of the answer
 */
public record Lookup(int table, List<Column> match, Batch values, List<String> wanted) {
    /** @param folding if given, the column is text, and matches whatever folds to the same bytes */
    public record Column(String name, @Nullable Folding folding) {}
}
