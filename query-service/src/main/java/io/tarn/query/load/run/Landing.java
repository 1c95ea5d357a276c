package io.tarn.query.load.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Parallel;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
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

    private final Setting setting;
    private final Rows rows;
    private final List<SourceColumn> columns;
    private final String table;
    private final long limit;
    private final long[] rowsByPart;
    private final LongAdder records = new LongAdder();
    private final LongAdder landed = new LongAdder();

    /** @param limit of the records that are read of each part */
    Landing(Setting setting, Rows rows, List<SourceColumn> columns, long limit) {
        this.setting = setting;
        this.rows = rows;
        this.columns = columns;
        this.limit = limit;
        table = setting.scratch()
                .table(
                        Stream.concat(
                                        Stream.of(new Column(ROW, "UInt64")),
                                        columns.stream().map(SourceColumn::landed))
                                .toList(),
                        rows.bytes());
        rowsByPart = new long
                [switch (rows) {
                    case Rows.Text text -> text.parts().size();
                    case Rows.Parquet parquet -> parquet.files().size();
                    case Rows.Query _ -> 1;
                }];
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

    String table() {
        return table;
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

    /** @param badRecords null to fail at the first */
    void fill(Care care, @Nullable Consumer<Letter> badRecords) {
        Parallel.forEach(
                rowsByPart.length, setting.scratch().mostAtOnce(setting.spec().parallelism()), part -> {
                    switch (rows) {
                        case Rows.Text text -> fill(part, text.parts().get(part), care, badRecords);
                        case Rows.Parquet parquet ->
                            note(part, fill(part, parquet.files().get(part)));
                        case Rows.Query query -> note(part, fill(query));
                    }
                });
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

    private void fill(int part, Rows.Part text, Care care, @Nullable Consumer<Letter> badRecords) {
        var chunks = new Chunks(setting, table, columns, firstRow(part), rowsByPart.length == 1, badRecords);
        var link = care == Care.HASTY ? text.link() : Optional.<Rows.Link>empty();
        if (link.isPresent()) {
            note(part, chunks.fetch(link.get()));
            return;
        }
        var screen = new Screen(chunks, badRecords, limit);
        text.readTo(screen);
        chunks.flush();
        rowsByPart[part] = chunks.sent();
        landed.add(chunks.landed());
        records.add(screen.seen());
    }

    private long fill(int part, Rows.ParquetFile file) {
        var structure = columns.stream()
                .map(column ->
                        Quote.name(column.field()) + " " + column.landed().type())
                .collect(joining(", "));
        try {
            return setting.scratch()
                    .insert(
                            "INSERT INTO %s SELECT * FROM (SELECT %d + rowNumberInAllBlocks() AS %s, * FROM input(%s)) WHERE %s - %d < %d FORMAT Parquet"
                                    .formatted(
                                            table,
                                            firstRow(part),
                                            ROW,
                                            Quote.text(structure),
                                            ROW,
                                            firstRow(part),
                                            limit),
                            Map.of(
                                    "input_format_parquet_preserve_order",
                                    "1",
                                    "input_format_parquet_allow_missing_columns",
                                    "0",
                                    "max_threads",
                                    "1"),
                            file.content());
        } catch (TarnException failure) {
            throw Faults.mayBeOfRecords(failure)
                    ? new TarnException(ErrorCode.BAD_OBJECT, file.url() + " cannot be read: " + failure.detail())
                    : failure;
        }
    }

    private long fill(Rows.Query query) {
        var numbered = "SELECT rowNumberInAllBlocks() AS %s, * FROM (%s LIMIT %d)"
                .formatted(ROW, renaming(columns, query.added()), limit);
        return setting.scratch().copy(setting.tools().own(), numbered, query.options(), table);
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
                .formatted(ROW, asJson, table, reasons.keySet());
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
