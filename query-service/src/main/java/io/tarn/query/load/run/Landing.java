package io.tarn.query.load.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Parallel;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's rows as they came, in a table of the target's ClickHouse. A row's number tells its part and its place in
 * that, so a bad row leads back to its record.
 */
final class Landing {
    static final String ROW = "_tarn_row";

    private static final int PART_BITS = 40;
    private static final int MOST_IN_PLACE = 250;
    private static final Map<String, String> IN_ORDER =
            Map.of("input_format_parquet_preserve_order", "1", "max_threads", "1");

    private final Setting setting;
    private final Rows rows;
    private final List<SourceColumn> columns;
    private final List<? extends Rows.Piece> pieces;
    private final long limit;
    private final long[] rowsByPart;
    private final LongAdder records = new LongAdder();
    private final LongAdder landed = new LongAdder();
    private @Nullable String table;
    private @Nullable Fetch inPlace;

    /** @param limit of the records that are read of each part */
    Landing(Setting setting, Rows rows, List<SourceColumn> columns, long limit) {
        this.setting = setting;
        this.rows = rows;
        this.columns = columns;
        this.limit = limit;
        pieces = switch (rows) {
            case Rows.Text text -> text.parts();
            case Rows.Parquet parquet -> parquet.files();
            case Rows.Query _ -> List.of(new Rows.Piece() {});
        };
        rowsByPart = new long[pieces.size()];
    }

    /** The query, under the names that its columns land with. */
    static String renaming(List<SourceColumn> columns, String query) {
        return "SELECT %s FROM (%s)"
                .formatted(
                        columns.stream()
                                .map(column -> Quote.name(column.field()) + " AS "
                                        + column.landed().name())
                                .collect(joining(", ")),
                        query);
    }

    /** What follows FROM. Before it is filled, it has only the columns. */
    String from() {
        if (inPlace == null) {
            return table == null ? "null(%s)".formatted(Quote.text(Scratch.declarations(all()))) : table;
        }
        return "(%s%s)"
                .formatted(
                        inPlace.query(),
                        table == null ? "" : " UNION ALL SELECT * EXCEPT %s FROM %s".formatted(ROW, table));
    }

    /** For a query of {@link #from}. */
    Map<String, String> options() {
        return inPlace == null ? Map.of() : inPlace.options();
    }

    /** How many rows its table holds now. */
    long held() {
        return table == null ? 0 : setting.scratch().count("SELECT 1 FROM " + table, Map.of());
    }

    /** Bad ones included. */
    long records() {
        return records.sum();
    }

    long landed() {
        return landed.sum();
    }

    /** How many row numbers are given out. */
    long numbered() {
        return LongStream.of(rowsByPart).sum();
    }

    /** Of the row at this place among those that are numbered. */
    long rowNumber(long index) {
        int part = 0;
        long left = index;
        while (part < rowsByPart.length && left >= rowsByPart[part]) {
            left -= rowsByPart[part++];
        }
        return firstRow(part) + left;
    }

    /**
     * @param mayLeaveInPlace whether the rows are read only once, and need no numbers. Then objects with links do not land.
     * @param badRecords null to fail at the first
     */
    void fill(Care care, boolean mayLeaveInPlace, @Nullable Consumer<Letter> badRecords) {
        var links = new ConcurrentSkipListMap<Integer, Rows.Link>();
        if (care == Care.HASTY) {
            forEachPart(part -> pieces.get(part).link().ifPresent(link -> links.put(part, link)));
        }
        var left = links.entrySet().stream()
                .filter(link -> mayLeaveInPlace
                        && Objects.equals(
                                link.getValue().layout(),
                                links.firstEntry().getValue().layout()))
                .limit(MOST_IN_PLACE)
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        if (!left.isEmpty()) {
            inPlace = Fetch.of(setting, columns, List.copyOf(left.values()));
        }
        if (left.size() < pieces.size()) {
            var into = setting.scratch().table(all(), rows.bytes());
            table = into;
            forEachPart(part -> {
                if (!left.containsKey(part)) {
                    fill(into, part, links.get(part), badRecords);
                }
            });
        }
    }

    /** @param reasons by row number */
    void trace(SortedMap<Long, String> reasons, Consumer<Letter> badRecords) {
        if (!(rows instanceof Rows.Text text)) {
            traceTyped(reasons, badRecords);
            return;
        }
        for (int part = 0; part < rowsByPart.length; part++) {
            var ofPart = reasons.subMap(firstRow(part), firstRow(part + 1));
            if (!ofPart.isEmpty()) {
                text.parts()
                        .get(part)
                        .readTo(new Screen(new Tracer(firstRow(part), ofPart, badRecords), _ -> {}, limit));
            }
        }
    }

    private List<Column> all() {
        return Stream.concat(
                        Stream.of(new Column(ROW, "UInt64")), columns.stream().map(SourceColumn::landed))
                .toList();
    }

    private void forEachPart(IntConsumer task) {
        Parallel.forEach(
                pieces.size(), setting.scratch().mostAtOnce(setting.spec().parallelism()), task);
    }

    private void fill(String into, int part, Rows.@Nullable Link link, @Nullable Consumer<Letter> badRecords) {
        if (link != null) {
            var fetch = Fetch.of(setting, columns, List.of(link));
            var options = new HashMap<>(fetch.options());
            options.putAll(IN_ORDER);
            note(part, setting.scratch().execute("INSERT INTO " + into + " " + numbered(part, fetch.query()), options));
            return;
        }
        switch (rows) {
            case Rows.Text text -> fill(into, part, text.parts().get(part), badRecords);
            case Rows.Parquet parquet ->
                note(part, fill(into, part, parquet.files().get(part)));
            case Rows.Query query -> {
                var first = numbered(part, renaming(columns, query.added()) + " LIMIT " + limit);
                note(part, setting.scratch().copy(setting.tools().own(), first, query.options(), into));
            }
        }
    }

    private void fill(String into, int part, Rows.Part text, @Nullable Consumer<Letter> badRecords) {
        var chunks = new Chunks(setting, into, columns, firstRow(part), rowsByPart.length == 1, badRecords);
        var screen = new Screen(chunks, badRecords, limit);
        text.readTo(screen);
        chunks.flush();
        rowsByPart[part] = chunks.sent();
        landed.add(chunks.landed());
        records.add(screen.seen());
    }

    private long fill(String into, int part, Rows.ParquetFile file) {
        var input = "SELECT * FROM input(%s)".formatted(Quote.text(SourceColumn.structure(columns)));
        var options = new HashMap<>(IN_ORDER);
        options.put("input_format_parquet_allow_missing_columns", "0");
        try {
            return setting.scratch()
                    .insert(
                            "INSERT INTO %s SELECT * FROM (%s) WHERE %s - %d < %d FORMAT Parquet"
                                    .formatted(into, numbered(part, input), ROW, firstRow(part), limit),
                            options,
                            file);
        } catch (TarnException failure) {
            throw Faults.mayBeOfRecords(failure)
                    ? new TarnException(ErrorCode.BAD_OBJECT, file.url() + " cannot be read: " + failure.detail())
                    : failure;
        }
    }

    private static String numbered(int part, String query) {
        return "SELECT %d + rowNumberInAllBlocks() AS %s, * FROM (%s)".formatted(firstRow(part), ROW, query);
    }

    private void note(int part, long count) {
        rowsByPart[part] = count;
        landed.add(count);
        records.add(count);
    }

    private void traceTyped(SortedMap<Long, String> reasons, Consumer<Letter> badRecords) {
        var types = new LinkedHashMap<String, String>();
        columns.forEach(column -> types.put(column.field(), column.landed().type()));
        var asJson = columns.stream()
                .map(column -> "%s, toJSONString(%s)"
                        .formatted(
                                Quote.text(Json.write(column.field()) + ":"),
                                column.landed().name()))
                .collect(joining(", ',', ", "concat('{', ", ", '}')"));
        var query = "SELECT %1$s, hex(%2$s) FROM %3$s WHERE %1$s IN %4$s ORDER BY %1$s"
                .formatted(ROW, asJson, from(), reasons.keySet());
        for (var row : setting.scratch().rows(query, Map.of("date_time_output_format", "iso"))) {
            long number = row.get(0).asLong();
            int part = (int) (number >> PART_BITS);
            var origin = rows instanceof Rows.Parquet parquet
                    ? "%s, row %d".formatted(parquet.files().get(part).url(), number - firstRow(part) + 1)
                    : "a row of " + ((Rows.Query) rows).table();
            badRecords.accept(Letter.fromHex(
                    origin,
                    requireNonNull(reasons.get(number)),
                    Layout.typed(types),
                    row.get(1).asText()));
        }
    }

    private static long firstRow(int part) {
        return (long) part << PART_BITS;
    }

    /** Reads a part again, and picks the records of the bad rows. */
    private static final class Tracer implements RecordSink {
        private final SortedMap<Long, String> reasons;
        private final Consumer<Letter> badRecords;
        private long row;
        private String place = "";
        private Layout layout = Layout.JSON;

        Tracer(long firstRow, SortedMap<Long, String> reasons, Consumer<Letter> badRecords) {
            this.reasons = reasons;
            this.badRecords = badRecords;
            row = firstRow;
        }

        @Override
        public void open(String place, Layout layout) {
            this.place = place;
            this.layout = layout;
        }

        @Override
        public void accept(long number, byte[] bytes, int from, int to) {
            var reason = reasons.get(row++);
            if (reason != null) {
                badRecords.accept(Letter.of(RecordSink.origin(place, number), reason, layout, bytes, from, to));
            }
        }

        @Override
        public boolean hasEnough() {
            return row > reasons.lastKey();
        }
    }
}
