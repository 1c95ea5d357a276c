package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's choices for one table.
 *
 * @param key the columns that tell rows apart, for a table with no unique index
 * @param types the lake type wanted instead of the usual one, by column; a mirror also takes ClickHouse's types
 * @param create how a mirror stores the table
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record TableOptions(
        Partitioning partition,
        List<String> key,
        List<String> excludeColumns,
        List<String> hashColumns,
        Map<String, String> types,
        @Nullable Interval retention,
        @Nullable TableLayout create) {
    public static final TableOptions DEFAULTS =
            new TableOptions(Partitioning.NONE, List.of(), List.of(), List.of(), Map.of(), null, null);

    public TableOptions {
        partition = requireNonNullElse(partition, Partitioning.NONE);
        key = Fields.list("key", key);
        excludeColumns = Fields.list("exclude_columns", excludeColumns);
        hashColumns = Fields.list("hash_columns", hashColumns);
        types = Fields.map("types", types);
    }
}
