package io.tarn.query.load.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import io.tarn.query.load.type.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the records of one part, and has ClickHouse parse them into the landing table a few megabytes at a time. */
final class Chunks implements RecordSink {
    private static final int USUAL_BYTES = 8 << 20;
    private static final Map<String, String> PARSING = Map.ofEntries(
            Map.entry("min_chunk_bytes_for_parallel_parsing", Integer.toString(1 << 20)),
            Map.entry("input_format_json_read_bools_as_numbers", "0"),
            Map.entry("input_format_allow_errors_num", "0"),
            Map.entry("input_format_allow_errors_ratio", "0"),
            Map.entry("input_format_with_names_use_header", "0"));

    private static final Map<String, String> ONE_PLAIN_REQUEST = Map.of(
            "http_make_head_request",
            "0",
            "http_max_tries",
            "1",
            "max_http_get_redirects",
            "0",
            "enable_url_encoding",
            "0",
            "use_hive_partitioning",
            "0");

    private final Setting setting;
    private final String table;
    private final List<SourceColumn> columns;
    private final @Nullable Consumer<Letter> badRecords;
    private final long firstRow;
    private final boolean isOnlyPart;
    private final List<String> places = new ArrayList<>();
    private byte[] bytes = new byte[16 << 10];
    private int[] starts = new int[256];
    private long[] numbers = new long[256];
    private int count;
    private long sent;
    private long landed;
    private String place = "";
    private Layout layout = Layout.JSON;

    /** @param badRecords null to fail at the first */
    Chunks(
            Setting setting,
            String table,
            List<SourceColumn> columns,
            long firstRow,
            boolean isOnlyPart,
            @Nullable Consumer<Letter> badRecords) {
        this.setting = setting;
        this.table = table;
        this.columns = columns;
        this.firstRow = firstRow;
        this.isOnlyPart = isOnlyPart;
        this.badRecords = badRecords;
    }

    @Override
    public void open(String place, Layout layout) {
        if (!layout.equals(this.layout)) {
            flush();
            requireColumns(place, layout);
        }
        this.place = place;
        this.layout = layout;
    }

    @Override
    public void accept(long number, byte[] record, int from, int to) {
        if (starts[count] + to - from >= USUAL_BYTES) {
            flush();
        }
        int start = starts[count];
        int end = start + to - from + 1;
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, Math.min(8 * bytes.length, USUAL_BYTES)));
        }
        if (count + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 4 * starts.length);
            numbers = Arrays.copyOf(numbers, starts.length);
        }
        System.arraycopy(record, from, bytes, start, to - from);
        bytes[end - 1] = '\n';
        if (badRecords != null) {
            places.add(place);
            numbers[count] = number;
        }
        starts[++count] = end;
    }

    void flush() {
        if (badRecords != null) {
            Faults.find(0, count, (from, to) -> send(from.intValue(), to.intValue()), (index, reason) -> {
                int at = index.intValue();
                badRecords.accept(Letter.of(
                        RecordSink.origin(places.get(at), numbers[at]),
                        reason,
                        layout,
                        bytes,
                        starts[at],
                        starts[at + 1] - 1));
            });
        } else if (count > 0) {
            send(0, count);
        }
        sent += count;
        count = 0;
        places.clear();
    }

    /**
     * Has ClickHouse fetch the part, which spares Tarn the bytes. It may lack the right or the route to do so.
     *
     * @return how many rows landed
     */
    long fetch(Rows.Link link) {
        var headers = link.headers().entrySet().stream()
                .map(header -> Quote.text(header.getKey()) + " = " + Quote.text(header.getValue()))
                .collect(joining(", "));
        var options = options();
        options.putAll(ONE_PLAIN_REQUEST);
        try {
            return setting.scratch()
                    .execute(
                            insert(
                                    firstRow,
                                    "url(%s, 'JSONEachRow', %s, headers(%s))"
                                            .formatted(Quote.text(link.url().toString()), structure(), headers)),
                            options);
        } catch (TarnException _) {
            // Its message may quote the headers.
            throw Faults.suspicion();
        }
    }

    /** Each has a row number, whether it landed or not. */
    long sent() {
        return sent;
    }

    long landed() {
        return landed;
    }

    /** An insert this small is one block, so one that fails leaves nothing. */
    private Optional<String> send(int from, int to) {
        boolean json = layout.syntax() == Layout.Syntax.JSON;
        var format = json ? "JSONEachRow" : layout.syntax() + "WithNames";
        var statement = insert(firstRow + sent + from, "input(%s) FORMAT %s".formatted(structure(), format));
        long written = setting.scratch().insert(statement, options(), out -> {
            // ClickHouse takes a leading semicolon for the statement's end, so a header comes first.
            out.write((json
                            ? ""
                            : String.join(
                                            String.valueOf(layout.delimiter()),
                                            Collections.nCopies(layout.header().size(), "c"))
                                    + "\n")
                    .getBytes(UTF_8));
            out.write(bytes, starts[from], starts[to] - starts[from]);
        });
        if (written != to - from) {
            throw new TarnException(
                    ErrorCode.BAD_RECORD,
                    "ClickHouse read %d rows in %d records, near %s%d. Check their quotes and line ends."
                            .formatted(written, to - from, place, numbers[from]));
        }
        landed += written;
        return Optional.empty();
    }

    private String insert(long row, String source) {
        var values = new StringJoiner(", ").add("%d + rowNumberInAllBlocks()".formatted(row));
        columns.forEach(column ->
                values.add(layout.syntax() == Layout.Syntax.JSON ? Quote.name(column.field()) : cell(column)));
        return "INSERT INTO %s SELECT %s FROM %s".formatted(table, values, source);
    }

    private String structure() {
        var fields = layout.syntax() == Layout.Syntax.JSON
                ? Stream.concat(
                        columns.stream()
                                .map(column -> Quote.name(column.field()) + " "
                                        + column.landed().type()),
                        Stream.of("_tarn_none Nullable(String)"))
                : cells();
        return Quote.text(fields.collect(joining(", ")));
    }

    private Stream<String> cells() {
        var types = columns.stream()
                .collect(toMap(this::cell, column -> column.landed().type(), (first, _) -> first));
        return IntStream.range(0, layout.header().size())
                .mapToObj(at -> "c" + at + " " + types.getOrDefault("c" + at, "Nullable(String)"));
    }

    private String cell(SourceColumn column) {
        return Names.find(column.field(), layout.header())
                .map(name -> "c" + layout.header().indexOf(name))
                .orElse("NULL");
    }

    private Map<String, String> options() {
        var options = new HashMap<>(PARSING);
        options.put("max_threads", "1");
        options.put("input_format_parallel_parsing", isOnlyPart ? "1" : "0");
        options.put("min_insert_block_size_rows", Integer.toString(USUAL_BYTES));
        options.put("format_csv_delimiter", String.valueOf(layout.delimiter()));
        options.put("input_format_csv_trim_whitespaces", layout.padded() ? "1" : "0");
        options.put(
                "input_format_csv_allow_whitespace_or_tab_as_delimiter",
                Character.isWhitespace(layout.delimiter()) ? "1" : "0");
        // A field that is new must be learnt first, or it would be lost.
        options.put("input_format_skip_unknown_fields", setting.sql().takesAllFields() ? "0" : "1");
        options.put(
                "input_format_json_ignore_unknown_keys_in_named_tuple",
                setting.spec().into().create() || hasUndeclaredObject() ? "0" : "1");
        return options;
    }

    /** Only a type that the user has declared may leave an object's other keys out. */
    private boolean hasUndeclaredObject() {
        return columns.stream()
                .anyMatch(column -> column.landed().type().contains("Tuple(")
                        && Names.find(column.field(), setting.declared().keySet())
                                .isEmpty());
    }

    private void requireColumns(String place, Layout layout) {
        if (layout.syntax() == Layout.Syntax.JSON) {
            return;
        }
        var fields = columns.stream().map(SourceColumn::field).toList();
        if (badRecords == null
                && setting.sql().takesAllFields()
                && layout.header().stream()
                        .anyMatch(name -> Names.find(name, fields).isEmpty())) {
            throw Faults.suspicion();
        }
        var missing = fields.stream()
                .filter(field -> Names.find(field, layout.header()).isEmpty())
                .toList();
        if (!missing.isEmpty() && !Boolean.TRUE.equals(setting.spec().from().allowMissingColumns())) {
            throw new TarnException(
                    ErrorCode.BAD_OBJECT,
                    "%s has the header %.500s, which lacks %.500s. Check 'from.delimiter' and 'from.skip_lines', or set 'from.allow_missing_columns'."
                            .formatted(place.replaceFirst(", line \\d*$", ""), layout.header(), missing));
        }
    }
}
