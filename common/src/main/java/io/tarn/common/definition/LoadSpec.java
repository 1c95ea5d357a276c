package io.tarn.common.definition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that Tarn takes from S3, Kafka or Iceberg and writes to a ClickHouse table, each once.
 *
 * @param sql a SELECT over {@code source}, which stands for the rows that are new in a run
 * @param startFrom {@code beginning}, {@code now} or a time
 * @param interval {@code once}, or the pause between looks at the source
 * @param key the columns of the target by which updates and deletes of an Iceberg table find their rows
 * @param deadLetters the table for bad records, in the target's ClickHouse
 * @param after a load that must be done before this one starts
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record LoadSpec(
        @Required LoadSource from,
        @Required Into into,
        @Nullable String sql,
        String startFrom,
        String interval,
        Integer parallelism,
        MapColumns mapColumns,
        Nulls nulls,

        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        List<String> key,

        OnError onError,
        @Nullable String deadLetters,
        @Nullable String after,
        boolean paused) {
    public static final String BEGINNING = "beginning";
    public static final String NOW = "now";
    public static final String ONCE = "once";

    public enum MapColumns {
        BY_NAME,
        BY_POSITION
    }

    public enum OnError {
        STOP,
        DEAD_LETTER
    }

    /**
     * @param table as {@code database.table}, or in the connection's database
     * @param continueIn the UUID of a table that has taken the place of the one with the load's rows, or a restore's name
     */
    public record Into(
            @Required String connection,
            @Required String table,
            boolean create,
            @Nullable String engine,
            @Nullable String orderBy,
            @Nullable String partitionBy,
            @Nullable String ttl,
            @Nullable String onCluster,
            @Nullable String continueIn) {
        public Into {
            Fields.required("connection", connection);
            Fields.required("table", table);
            if (!create && Stream.of(engine, orderBy, partitionBy, ttl).anyMatch(Objects::nonNull)) {
                throw TarnException.invalid(
                        "engine, order_by, partition_by and ttl describe a table that Tarn creates. Add 'create: true', or leave them out.");
            }
        }

        public TableLayout layout() {
            return new TableLayout(engine, orderBy, partitionBy, ttl, onCluster);
        }
    }

    public LoadSpec {
        Fields.required("from", from == null ? null : from.address());
        Fields.required("from.connection", from.connection());
        Fields.required("into", into == null ? null : into.table());
        sql = sql == null || sql.isBlank() ? null : sql;
        startFrom = requireNonNullElse(startFrom, BEGINNING);
        interval = requireNonNullElse(interval, usualInterval(from));
        parallelism = Fields.between("parallelism", requireNonNullElse(parallelism, 4), 1, 16);
        mapColumns = requireNonNullElse(mapColumns, MapColumns.BY_NAME);
        nulls = requireNonNullElse(nulls, Nulls.KEEP);
        key = Fields.list("key", key);
        onError = requireNonNullElse(onError, deadLetters == null ? OnError.STOP : OnError.DEAD_LETTER);
        if (onError == OnError.DEAD_LETTER && deadLetters == null) {
            deadLetters = into.table() + "_dead_letters";
        }
        time(startFrom);
        pause(interval);
        if (into.table().equals(deadLetters)) {
            throw TarnException.invalid("'dead_letters' names the target itself. Give it a table of its own.");
        }
        if (!key.isEmpty() && from.kind() != LoadSource.Kind.ICEBERG) {
            throw TarnException.invalid(
                    "'key' is for the updates and deletes of an Iceberg table. Leave it out, or use 'into.order_by'.");
        }
        if (from.isAtOneVersion() && !startFrom.equals(BEGINNING)) {
            throw TarnException.invalid(
                    "'start_from' leaves out the rows that 'from.snapshot' or 'from.as_of' asks for. Give only one.");
        }
        if (interval.equals(ONCE) && startFrom.equals(NOW)) {
            throw TarnException.invalid("a load that runs once from now would load nothing. Change one of the two.");
        }
    }

    public Optional<Instant> startTime() {
        return Optional.ofNullable(time(startFrom));
    }

    /** Empty if the load runs once. */
    public Optional<Duration> pauseBetweenRuns() {
        return Optional.ofNullable(pause(interval));
    }

    public List<String> connections() {
        return List.of(requireNonNull(from.connection()), into.connection());
    }

    private static String usualInterval(LoadSource from) {
        if (from.isAtOneVersion()) {
            return ONCE;
        }
        return from.kind() == LoadSource.Kind.KAFKA || ConnectionSpec.LAKE.equals(from.connection()) ? "1s" : "10s";
    }

    private static @Nullable Instant time(String startFrom) {
        return startFrom.equals(BEGINNING) || startFrom.equals(NOW)
                ? null
                : Times.parse(startFrom)
                        .orElseThrow(() -> TarnException.invalid(
                                "the field 'start_from' is '%.60s'. Choose beginning, now, or a time. %s"
                                        .formatted(startFrom, Times.FORMS)));
    }

    private static @Nullable Duration pause(String interval) {
        return interval.equals(ONCE) ? null : Interval.parse(interval).duration();
    }
}
