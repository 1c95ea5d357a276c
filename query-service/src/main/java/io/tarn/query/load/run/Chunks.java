package io.tarn.query.load.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the records of one part, and has ClickHouse parse them into the landing table a few megabytes at a time. */
final class Chunks implements RecordSink {
    private static final int USUAL_BYTES = 8 << 20;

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
            var parsing = new Parsing(setting, columns, layout);
            if (badRecords == null && parsing.hasNewField()) {
                throw Faults.suspicion();
            }
            parsing.requireColumns(place.replaceFirst(", line \\d*$", ""));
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

    /** Each has a row number, whether it landed or not. */
    long sent() {
        return sent;
    }

    long landed() {
        return landed;
    }

    /** An insert this small is one block, so one that fails leaves nothing. */
    private Optional<String> send(int from, int to) {
        var parsing = new Parsing(setting, columns, layout);
        var values = new StringJoiner(", ").add("%d + rowNumberInAllBlocks()".formatted(firstRow + sent + from));
        columns.forEach(column -> values.add(parsing.value(column)));
        var statement = "INSERT INTO %s SELECT %s FROM input(%s) FORMAT %s"
                .formatted(
                        table,
                        values,
                        Quote.text(parsing.structure()),
                        parsing.isJson() ? "JSONEachRow" : layout.syntax() + "WithNames");
        var options = parsing.options();
        options.put("max_threads", "1");
        options.put("input_format_parallel_parsing", isOnlyPart ? "1" : "0");
        options.put("min_insert_block_size_rows", Integer.toString(USUAL_BYTES));
        long written = setting.scratch().insert(statement, options, out -> {
            if (!parsing.isJson()) {
                // ClickHouse takes a leading semicolon for the statement's end, so a header comes first.
                var names = Collections.nCopies(layout.header().size(), "c");
                out.write((String.join(String.valueOf(layout.delimiter()), names) + "\n").getBytes(UTF_8));
            }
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
}
