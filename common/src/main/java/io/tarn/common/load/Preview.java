package io.tarn.common.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load would do with the first records of its source.
 *
 * @param source the columns of {@code source}, with their inferred types
 * @param columns those that the rows would be written to
 * @param createTable the statement for a target that does not exist yet
 */
public record Preview(
        List<Column> source,
        List<Column> columns,
        List<JsonNode> rows,
        List<BadRecord> badRecords,
        @Nullable String createTable) {
    public record Column(String name, String type) {}

    /** @param origin the object and line, or the partition and offset */
    public record BadRecord(String origin, String reason, String record) {}
}
