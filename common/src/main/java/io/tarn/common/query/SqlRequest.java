package io.tarn.common.query;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.Fields;
import io.tarn.common.definition.Interval;
import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.util.Map;

/**
 * A read-only query, and the limits it runs under.
 *
 * @param parameters the values of placeholders such as {@code {status:String}}
 */
public record SqlRequest(
        @Required String sql,
        Format format,
        Map<String, JsonNode> parameters,
        Interval timeout,
        Long maxRows,
        Long maxMemoryMib) {
    private static final Duration LONGEST = Duration.ofDays(1);

    public enum Format {
        JSON("application/json"),
        JSONL("application/x-ndjson"),
        CSV("text/csv; charset=utf-8"),
        PARQUET("application/vnd.apache.parquet");

        private final String contentType;

        Format(String contentType) {
            this.contentType = contentType;
        }

        public String contentType() {
            return contentType;
        }
    }

    public SqlRequest {
        Fields.required("sql", sql);
        format = requireNonNullElse(format, Format.JSON);
        parameters = requireNonNullElse(parameters, Map.of());
        timeout = requireNonNullElse(timeout, Interval.parse("5m"));
        maxRows = positive("max_rows", requireNonNullElse(maxRows, 10_000_000L), 1L << 50);
        maxMemoryMib = positive("max_memory_mib", requireNonNullElse(maxMemoryMib, 4096L), 1L << 30);
        if (timeout.duration().compareTo(LONGEST) > 0) {
            throw TarnException.invalid("the field 'timeout' is %s. Choose at most 1d.".formatted(timeout));
        }
    }

    /** Under the usual limits. */
    @SuppressWarnings("NullAway") // Null asks for the default, as when a field is left out of the JSON.
    public static SqlRequest of(String sql, Format format) {
        return new SqlRequest(sql, format, null, null, null, null);
    }

    private static long positive(String field, long value, long most) {
        if (value < 1 || value > most) {
            throw TarnException.invalid("the field '%s' is %d. Choose from 1 to %d.".formatted(field, value, most));
        }
        return value;
    }
}
