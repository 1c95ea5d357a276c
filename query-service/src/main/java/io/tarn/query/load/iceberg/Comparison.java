package io.tarn.query.load.iceberg;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Version;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that differ between two snapshots by reading both. It is for changes that files and positions do not
 * tell: equality deletes, new columns, or most of a table. Rows that repeat are taken together.
 */
record Comparison(Lake lake, Version from, Version to) {
    /** With the columns of the later snapshot. */
    String removed() {
        return differing(before());
    }

    String added() {
        return differing(lake.select(to));
    }

    /** The columns' new names, by their old ones. */
    Map<String, String> renamed() {
        var renamed = new LinkedHashMap<String, String>();
        for (var column : to.schema().columns()) {
            var old = from.schema().findField(column.fieldId());
            if (old != null && !old.name().equals(column.name())) {
                renamed.put(old.name(), column.name());
            }
        }
        return renamed;
    }

    private String differing(String rows) {
        var columns = Quote.names(
                to.schema().columns().stream().map(NestedField::name).toList());
        return """
                SELECT * FROM (%2$s) WHERE %1$s IN (SELECT _tarn_hash FROM (
                    SELECT %1$s AS _tarn_hash, -1 AS _tarn_sign FROM (%3$s) UNION ALL SELECT %1$s, 1 FROM (%4$s))
                GROUP BY _tarn_hash HAVING sum(_tarn_sign) != 0)""".formatted("sipHash128(toString(tuple(%s)))".formatted(columns), rows, before(), lake.select(to));
    }

    /** With the column's type, which a plain NULL lacks. */
    private String emptyValue(NestedField column) {
        return "(SELECT any(_tarn_new.%s) FROM (%s) AS _tarn_new WHERE 0)"
                .formatted(Quote.name(column.name()), lake.select(to));
    }

    /**
     * The earlier column whose values the target has in this one's place. If columns have swapped names, or one is dropped
     * and added again, that is the one of the same name, so all rows with other values there count as changed.
     */
    private @Nullable NestedField predecessor(NestedField column) {
        var same = from.schema().findField(column.fieldId());
        var namesake = from.schema().asStruct().field(column.name());
        if (same == null) {
            return namesake != null && to.schema().findField(namesake.fieldId()) == null ? namesake : null;
        }
        var renamed = renamed();
        boolean isInRing = Stream.iterate(renamed.get(column.name()), Objects::nonNull, renamed::get)
                .limit(renamed.size())
                .anyMatch(column.name()::equals);
        return isInRing ? namesake : same;
    }

    private String before() {
        var columns = to.schema().columns().stream()
                .map(column -> {
                    var old = predecessor(column);
                    return (old == null ? emptyValue(column) : "_tarn_old." + Quote.name(old.name())) + " AS "
                            + Quote.name(column.name());
                })
                .collect(joining(", "));
        return "SELECT %s FROM (%s) AS _tarn_old".formatted(columns, lake.select(from));
    }
}
