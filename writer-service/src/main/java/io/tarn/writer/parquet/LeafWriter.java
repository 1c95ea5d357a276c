package io.tarn.writer.parquet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;

/** Cuts one Parquet column into pages. They are of version 1, which every engine reads. */
final class LeafWriter {
    /** Small, because a look-up decodes a whole page for one value. */
    private static final int MOST_PAGE_BYTES = 256 << 10;

    /** What the pages being filled may take together, however wide the table. */
    private static final int ALL_PAGES_BYTES = 8 << 20;

    private final ColumnDescriptor column;
    private final PageValues values;
    private final SmallInts repetitions = new SmallInts();
    private final SmallInts definitions = new SmallInts();
    private final int[] oneRow = new int[1];
    private final Supplier<PageWriter> pages;
    private final int fullRows;
    private int pageRows;
    private long valuesWritten;
    private long nullsWritten;

    /**
     * @param leaves how many the file has
     * @param pages of the row group under way
     */
    LeafWriter(ColumnDescriptor column, int leaves, Supplier<PageWriter> pages) {
        this.column = column;
        this.pages = pages;
        int fullBytes = Math.min(MOST_PAGE_BYTES, ALL_PAGES_BYTES / leaves);
        fullRows = Math.clamp(fullBytes / Long.BYTES, 1, Batch.FULL_ROWS);
        values = PageValues.of(column.getPrimitiveType(), fullBytes);
    }

    /** For a column that is not nested. */
    void addRows(Vector vector, Selection selection) throws IOException {
        var rows = selection.rows();
        for (int from = selection.from(), to; from < selection.to(); from = to) {
            to = values.add(vector, rows, from, Math.min(selection.to(), from + fullRows - pageRows));
            if (vector.hasNulls()) {
                for (int index = from; index < to; index++) {
                    definitions.add(vector.isNull(rows[index]) ? 0 : 1);
                }
            } else {
                definitions.repeat(1, to - from);
            }
            endRows(to - from);
        }
    }

    /** Adds a value within a row, whose page cannot end here. */
    void addNested(Vector vector, int row, int repetition) {
        oneRow[0] = row;
        values.add(vector, oneRow, 0, 1);
        addLevels(repetition, column.getMaxDefinitionLevel() - (vector.isNull(row) ? 1 : 0));
    }

    void addLevels(int repetition, int definition) {
        repetitions.add(repetition);
        definitions.add(definition);
    }

    void endRows(int rows) throws IOException {
        pageRows += rows;
        if (pageRows >= fullRows || values.isFull()) {
            writePage();
        }
    }

    void endChunk() throws IOException {
        if (pageRows > 0) {
            writePage();
        }
        values.endChunk(pages.get());
    }

    long heldBytes() {
        return values.heldBytes();
    }

    Optional<FieldMetrics<?>> metrics() {
        return values.metrics(valuesWritten, nullsWritten);
    }

    private void writePage() throws IOException {
        int nulls = definitions.size() - values.count;
        Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
        statistics.incrementNumNulls(nulls);
        if (values.count > 0) {
            values.addBoundsTo(statistics);
        }
        var encoded = values.encode();
        var bytes = BytesInput.concat(
                levels(repetitions, column.getMaxRepetitionLevel()),
                levels(definitions, column.getMaxDefinitionLevel()),
                encoded.bytes());
        pages.get()
                .writePage(
                        bytes,
                        definitions.size(),
                        pageRows,
                        statistics,
                        Encoding.RLE,
                        Encoding.RLE,
                        encoded.encoding());
        valuesWritten += definitions.size();
        nullsWritten += nulls;
        values.clear();
        repetitions.clear();
        definitions.clear();
        pageRows = 0;
    }

    private static BytesInput levels(SmallInts levels, int highest) {
        if (highest == 0) {
            return BytesInput.empty();
        }
        var encoded = levels.encode(BytesUtils.getWidthFromMaxInt(highest));
        return BytesInput.concat(BytesInput.fromInt((int) encoded.size()), encoded);
    }
}
