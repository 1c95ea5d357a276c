package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.Fit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One go at turning a run's rows into the target's. It writes only scratch tables. */
final class Attempt {
    private static final int TRACED_AT_ONCE = 20_000;
    private static final int MOST_FOUND_BY_HALVING = 10_000;

    /** Keeps the SQL's filters behind the checks and the count. */
    private static final Map<String, String> EVERY_RECORD = Map.of(
            "query_plan_filter_push_down", "0",
            "query_plan_merge_filters", "0",
            "optimize_move_to_prewhere", "0",
            "input_format_parquet_filter_push_down", "0",
            "input_format_parquet_page_filter_push_down", "0",
            "input_format_parquet_bloom_filter_push_down", "0",
            "optimize_count_from_files", "0");

    private final Setting setting;
    private final Rows rows;
    private final Care care;
    private final @Nullable Consumer<Letter> badRecords;
    private final List<SourceColumn> columns;
    private final Map<String, String> options = new HashMap<>();
    private final List<Check> checks = new ArrayList<>();
    private final NavigableMap<Long, String> culprits = new TreeMap<>();

    /** Null where ClickHouse reads the rows in place. */
    private final @Nullable Landing landing;

    private String sql = "";
    private boolean inOrder;

    /** Whether one statement reads each record once, checks it and writes its row. */
    private boolean isStraight;

    /**
     * @param whoHearsOfBad only in a careful attempt
     * @param limit of the records that are read of each part
     */
    Attempt(
            Setting setting,
            Rows rows,
            Map<String, ColumnType> inferred,
            @Nullable Target target,
            Care care,
            Consumer<Letter> whoHearsOfBad,
            long limit) {
        this.setting = setting;
        this.rows = rows;
        this.care = care;
        badRecords = care == Care.CAREFUL ? whoHearsOfBad : null;
        columns = switch (rows) {
            case Rows.Text text -> textColumns(text, inferred, target);
            case Rows.Parquet parquet -> SourceColumn.ofTyped(parquet.columns(), setting);
            case Rows.Query query ->
                SourceColumn.ofTyped(Scratch.describe(setting.tools().own(), query.added(), query.options()), setting);
        };
        if (rows instanceof Rows.Query && badRecords == null && setting.isInOwnClickHouse()) {
            landing = null;
        } else {
            landing = new Landing(setting, rows, columns, limit);
        }
        if (rows instanceof Rows.Query query) {
            options.putAll(query.options());
        }
        columns.forEach(column -> checks.add(column.check()));
    }

    List<SourceColumn> columns() {
        return columns;
    }

    Map<String, String> options() {
        return options;
    }

    /** Settles the SQL, and tells the columns of its result. */
    List<Column> plan(Window window) {
        var statement = setting.sql().statement(window, false);
        var joins = new Joins(setting, statement);
        options.putAll(joins.options());
        sql = joins.render(statement);
        try {
            return result();
        } catch (TarnException failure) {
            if (!failure.detail().contains("cannot be performed on type Nullable")) {
                throw failure;
            }
            sql = joins.render(setting.sql().statement(window, true));
            return result();
        }
    }

    /** @param mindsOrder whether the rows must be written in the order of their records */
    void land(boolean mindsOrder) {
        if (landing != null) {
            inOrder = mindsOrder;
            isStraight = care == Care.HASTY && !inOrder && setting.sql().readsEachRecordOnce();
            landing.fill(care, isStraight, badRecords);
            options.putAll(landing.options());
            options.putAll(isStraight ? EVERY_RECORD : Map.of());
        }
    }

    /** Hands over the bad records, so that {@link #query} gives only rows that fit. A quick attempt has none. */
    void sortOut(Mapping mapping, Target target) {
        options.put("max_threads", inOrder ? "1" : setting.spec().parallelism().toString());
        options.put(
                "max_insert_threads",
                inOrder ? "1" : setting.spec().parallelism().toString());
        if (badRecords == null || landing == null) {
            return;
        }
        if (setting.sql().keepsEveryRow()) {
            columns.forEach(column -> passingCheck(column, mapping, target).ifPresent(checks::add));
        }
        traceFailedChecks(landing, badRecords);
        findCulprits(landing, mapping, badRecords);
    }

    String query() {
        var good = isStraight
                ? "NOT throwIf(%s)".formatted(Check.anyFails(checks))
                : badRecords == null ? "1" : good(culprits.keySet());
        return over("%s WHERE %s%s".formatted(from(), good, inOrder ? " ORDER BY " + Landing.ROW : ""));
    }

    /** The SQL's result for the rows that leave the source. */
    String queryOfRemoved(String removed) {
        return over(brought(removed));
    }

    /** Rows of the source as the SQL sees them. */
    String asSource(String query) {
        return source(brought(query));
    }

    /**
     * For after the query has run.
     *
     * @param read how many rows it read, of all tables
     * @return how many records were read
     */
    long confirm(long read) {
        if (landing != null && isStraight) {
            requireAllHeld(landing, landing.held());
            // A filter that is always false spares ClickHouse the reading.
            return Math.max(read, landing.records());
        }
        var unchecked = badRecords == null ? Check.anyFails(checks) : Fit.NEVER;
        var counts = setting.scratch()
                .rows("SELECT count(), countIf(%s) FROM %s".formatted(unchecked, from()), options)
                .getFirst();
        if (counts.get(1).asLong() > 0) {
            throw Faults.suspicion();
        }
        if (landing == null) {
            return counts.get(0).asLong();
        }
        requireAllHeld(landing, counts.get(0).asLong());
        return landing.records();
    }

    private static void requireAllHeld(Landing landing, long held) {
        if (held != landing.landed()) {
            throw new TarnException(
                    ErrorCode.CLICKHOUSE_ERROR,
                    "ClickHouse lost rows that it held in memory for this run. It has started again, or the connection reaches more than one server.");
        }
    }

    private String from() {
        return landing == null ? "(" + Landing.renaming(columns, ((Rows.Query) rows).added()) + ")" : landing.from();
    }

    private List<SourceColumn> textColumns(Rows.Text text, Map<String, ColumnType> inferred, @Nullable Target target) {
        var declared = new LinkedHashMap<>(setting.declared());
        text.types().forEach((field, type) -> declared.put(field, ColumnType.parse(type)));

        return SourceColumn.ofText(inferred, declared, care, setting, target);
    }

    private List<Column> result() {
        try {
            return setting.scratch().describe(over(from()), options);
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.UNKNOWN_COLUMN || !(rows instanceof Rows.Text)) {
                throw new TarnException(failure.code(), Faults.brief(failure), failure);
            }
            throw new TarnException(
                    failure.code(),
                    Faults.brief(failure)
                            + " If it is a field that the records so far lack, declare it in 'from.columns'.");
        }
    }

    /** @param landed what follows FROM, in a query of the columns as they land */
    private String over(String landed) {
        return "WITH %s AS (%s) SELECT * FROM (%s)".formatted(LoadSql.SOURCE, source(landed), sql);
    }

    private String brought(String query) {
        var renamed = Landing.renaming(columns, query);
        return "(%s)"
                .formatted(
                        setting.isInOwnClickHouse()
                                ? renamed
                                : setting.scratch().copyOf(setting.tools().own(), renamed, options, false));
    }

    private String source(String landed) {
        var values = columns.stream()
                .map(column -> column.fit().value() + " AS " + Quote.name(column.name()))
                .collect(joining(", "));
        return "SELECT %s FROM %s".formatted(values.isEmpty() ? "1" : values, landed);
    }

    private String good(Set<Long> without) {
        return "NOT " + Check.anyFails(checks)
                + (without.isEmpty() ? "" : " AND %s NOT IN %s".formatted(Landing.ROW, without));
    }

    /** A field that goes to its column untouched can be checked where it has landed, for all rows at once. */
    private Optional<Check> passingCheck(SourceColumn column, Mapping mapping, Target target) {
        var value = column.fit().value();
        return setting.columnFor(column.field(), target)
                .filter(mapping.columns()::contains)
                .map(to -> new Check(
                        Fit.into(
                                        value,
                                        column.type(),
                                        ColumnType.parse(to.type()),
                                        setting.spec().nulls())
                                .misfit(),
                        Fit.reason(value, to.name(), to.type())));
    }

    private void traceFailedChecks(Landing landing, Consumer<Letter> badRecords) {
        var reasons = new TreeMap<Long, String>();
        do {
            long start = reasons.isEmpty() ? 0 : reasons.lastKey() + 1;
            reasons.clear();
            var query = "SELECT %1$s, toValidUTF8(%2$s) FROM %3$s WHERE %1$s >= %4$d AND %5$s ORDER BY %1$s LIMIT %6$d"
                    .formatted(
                            Landing.ROW,
                            Check.firstReason(checks),
                            from(),
                            start,
                            Check.anyFails(checks),
                            TRACED_AT_ONCE);
            setting.scratch()
                    .rows(query, options)
                    .forEach(row -> reasons.put(row.get(0).asLong(), row.get(1).asText()));
            if (!reasons.isEmpty()) {
                landing.trace(reasons, badRecords);
            }
        } while (reasons.size() == TRACED_AT_ONCE);
    }

    /** The SQL hides which record a row came from, so it is run on ever fewer. */
    private void findCulprits(Landing landing, Mapping mapping, Consumer<Letter> badRecords) {
        // Such a conversion, as to JSON, fails by itself.
        var unchecked = mapping.pairs().stream()
                .filter(pair -> pair.fit().misfit().equals(Fit.NEVER))
                .map(pair -> ", " + pair.fit().value())
                .collect(joining());
        BiFunction<Long, Long, Optional<String>> test = (start, end) -> {
            var some = "%s WHERE %s >= %d AND %2$s < %d AND %s"
                    .formatted(from(), Landing.ROW, landing.rowNumber(start), landing.rowNumber(end), good(Set.of()));
            var query = "SELECT toValidUTF8(max(%s)), sum(ignore(*%s)) FROM (%s)"
                    .formatted(Check.firstReason(mapping.checks()), unchecked, over(some));
            return Optional.of(setting.scratch()
                            .rows(query, options)
                            .getFirst()
                            .get(0)
                            .asText(""))
                    .filter(reason -> !reason.isEmpty());
        };
        // What fails with no records at all is no record's fault.
        if (Faults.in(() -> test.apply(0L, 0L)).isPresent()) {
            return;
        }
        boolean stopsAtFirst = setting.spec().onError() == LoadSpec.OnError.STOP;
        Faults.find(0, landing.numbered(), test, (index, reason) -> {
            long row = landing.rowNumber(index);
            if (culprits.size() == MOST_FOUND_BY_HALVING) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        "over %d records of one run fail in the SQL or the target: %s. Mend the load."
                                .formatted(MOST_FOUND_BY_HALVING, reason));
            }
            culprits.put(row, reason);
            if (stopsAtFirst) {
                landing.trace(culprits.tailMap(row), badRecords);
            }
        });
        if (!stopsAtFirst && !culprits.isEmpty()) {
            landing.trace(culprits, badRecords);
        }
    }
}
