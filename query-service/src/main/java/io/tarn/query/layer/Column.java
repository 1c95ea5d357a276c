package io.tarn.query.layer;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A column of a query's result, with its ClickHouse type. */
public record Column(String name, String type) {
    public static List<Column> describe(ClickHouse clickHouse, Layer layer, Inputs inputs) {
        inputs.hiddenNulls().checkNotAskedFor();
        var columns = describe(clickHouse, inputs.pinned(layer.query()), inputs.options());
        var seen = new HashSet<String>();
        for (Column column : columns) {
            if (!seen.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new TarnException(
                        ErrorCode.INVALID_SQL,
                        "layer '%s' has two columns named '%s'. Rename one with AS."
                                .formatted(layer.name(), column.name()));
            }
        }
        return columns;
    }

    static List<Column> describe(ClickHouse clickHouse, String query, Map<String, String> options) {
        return clickHouse.rows("DESCRIBE (%s)".formatted(query), options).stream()
                .map(row -> new Column(row.get(0).asText(), row.get(1).asText()))
                .toList();
    }

    public String declaration() {
        return Quote.name(name) + " " + type;
    }
}
