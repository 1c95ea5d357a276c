package io.tarn.query.mirror;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ExactCast;
import io.tarn.query.clickhouse.Quote;
import java.util.ArrayList;
import java.util.List;

/** An INSERT that converts values without loss, or fails. */
final class Copy {
    private final List<String> columns = new ArrayList<>();
    private final List<String> values = new ArrayList<>();
    private final List<String> checks = new ArrayList<>();

    Copy set(String column, String value) {
        columns.add(column);
        values.add(value);
        return this;
    }

    void convert(Column column, String value, String type) {
        if (ExactCast.nullable(type).equals(ExactCast.nullable(column.plainType()))) {
            set(column.quoted(), value);
        } else {
            var cast = ExactCast.of(value, type, column.plainType(), column.name());
            set(column.quoted(), cast.value());
            checks.add(cast.check());
        }
    }

    /** Rows that come from elsewhere are older than all changes. */
    Copy numberingRows(Blueprint blueprint) {
        return blueprint.kind() == Blueprint.Kind.KEYED ? this : set(Blueprint.ROW, "-toInt64(row_number() OVER ())");
    }

    String statement(TableName into, String from) {
        return "INSERT INTO %s (%s) SELECT %s FROM %s%s"
                .formatted(
                        Quote.name(into),
                        String.join(", ", columns),
                        String.join(", ", values),
                        from,
                        checks.isEmpty() ? "" : " WHERE " + String.join(" AND ", checks));
    }

    /** Runs the work, and blames the values for a failure that is not the server's. */
    void run(TableName shownAs, Runnable work) {
        try {
            work.run();
        } catch (TarnException failure) {
            if (checks.isEmpty() || failure.code() != ErrorCode.INVALID_SQL) {
                throw failure;
            }
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "a value for %s does not fit its column. Give that a wider type under 'types'. ClickHouse says: %s"
                            .formatted(shownAs, failure.detail()),
                    failure);
        }
    }
}
