package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table that Tarn derives from others and keeps current.
 *
 * @param table as {@code namespace.table}: in the lake for silver, in ClickHouse for gold
 * @param from with {@code dimensions} and {@code measures}, what a gold layer has instead of {@code sql}
 * @param refresh {@code commit}, {@code manual} or an interval
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record LayerSpec(
        @Required Kind kind,
        @Required String table,
        @Nullable String sql,
        Partitioning partition,
        List<String> key,
        @Nullable Interval retention,
        @Nullable String from,
        @Nullable String where,
        List<String> dimensions,
        Map<String, String> measures,

        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<String> orderBy,

        @Nullable String partitionBy,
        @Nullable String ttl,
        String refresh,
        boolean paused) {
    public static final String ON_COMMIT = "commit";
    public static final String MANUAL = "manual";

    private static final Pattern LONG_NAME = Pattern.compile("(?<![\\w.-])([\\w-]++)\\.[\\w-]++\\.\\w");
    private static final Pattern TABLE = Pattern.compile("([A-Za-z]\\w{0,99})\\.([A-Za-z_]\\w{0,99})");
    private static final Set<String> RESERVED = Set.of("system", "information_schema", "tarn");

    public enum Kind {
        SILVER,
        GOLD
    }

    public LayerSpec {
        Fields.required("kind", kind == null ? null : kind.name());
        Fields.required("table", table);
        partition = requireNonNullElse(partition, Partitioning.NONE);
        key = Fields.list("key", key);
        dimensions = Fields.list("dimensions", dimensions);
        measures = Fields.map("measures", measures);
        orderBy = Fields.list("order_by", orderBy);
        refresh = requireNonNullElse(refresh, ON_COMMIT);
        checkTable(table);
        if (!refresh.matches("commit|manual|\\d.*")) {
            throw TarnException.invalid("the field 'refresh' is '%s'. Choose commit, manual, or an interval such as 5m."
                    .formatted(refresh));
        }
        interval(refresh);
        boolean cube = from != null || where != null || !dimensions.isEmpty() || !measures.isEmpty();
        if (kind == Kind.SILVER && (cube || !orderBy.isEmpty() || partitionBy != null || ttl != null)) {
            throw TarnException.invalid(
                    "a silver layer has no from, where, dimensions, measures, order_by, partition_by or ttl. Leave them out.");
        }
        if (kind == Kind.GOLD && (!partition.parts().isEmpty() || !key.isEmpty() || retention != null)) {
            throw TarnException.invalid(
                    "a gold layer has no partition, key or retention. Use partition_by, order_by and ttl.");
        }
        if (!cube) {
            Fields.required("sql", sql);
        } else if (sql != null || from == null || measures.isEmpty()) {
            throw TarnException.invalid(
                    "a gold layer needs either 'sql', or 'from' with 'measures'. Give one of the two.");
        }
    }

    /** The first part of each name of three parts or more, which for a table is a connection. */
    public List<String> catalogsNamed() {
        return LONG_NAME
                .matcher(requireNonNullElse(sql, String.valueOf(from)).replaceAll("[`\"]", ""))
                .results()
                .map(name -> name.group(1))
                .toList();
    }

    public TableName target() {
        int dot = table.indexOf('.');
        return new TableName(table.substring(0, dot), table.substring(dot + 1));
    }

    public Optional<Interval> refreshInterval() {
        return Optional.ofNullable(interval(refresh));
    }

    private static @Nullable Interval interval(String refresh) {
        return refresh.equals(ON_COMMIT) || refresh.equals(MANUAL) ? null : Interval.parse(refresh);
    }

    private static void checkTable(String table) {
        var name = TABLE.matcher(table);
        if (!name.matches() || RESERVED.contains(name.group(1).toLowerCase(Locale.ROOT))) {
            throw TarnException.invalid(
                    "'%.220s' cannot be a layer's table. Write namespace.table in letters, digits and '_', outside the namespaces system, information_schema and tarn."
                            .formatted(table));
        }
    }
}
