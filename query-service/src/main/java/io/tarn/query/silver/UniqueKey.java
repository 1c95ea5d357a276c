package io.tarn.query.silver;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Layer;
import java.util.Map;

/** Proves that no two of a silver layer's rows have the same key. */
record UniqueKey(Layer layer, ClickHouse clickHouse, String rows, Map<String, String> options) {
    void check(boolean isOneInteger) {
        var key = layer.spec().key();
        if (key.isEmpty() || (isOneInteger && lowBitsDiffer(key.getFirst()))) {
            return;
        }
        var repeated = clickHouse.rows(
                "SELECT toValidUTF8(toString(tuple(%1$s))), count() FROM (%2$s) GROUP BY %1$s HAVING count() > 1 LIMIT 1"
                        .formatted(Quote.names(key), rows),
                options);
        if (!repeated.isEmpty()) {
            throw new TarnException(
                    ErrorCode.KEY_NOT_UNIQUE,
                    "the key %s of layer '%s' is not unique: %s rows have %.200s. Add columns to the key, or mend the SQL."
                            .formatted(
                                    key,
                                    layer.name(),
                                    repeated.getFirst().get(1),
                                    repeated.getFirst().get(0).asText()));
        }
    }

    /** A quick proof that most integer keys are unique. */
    private boolean lowBitsDiffer(String column) {
        var query = "SELECT groupBitmap(toUInt32(%s)) = count() FROM (%s)".formatted(Quote.name(column), rows);
        return clickHouse.rows(query, options).getFirst().get(0).asBoolean();
    }
}
