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
    private static final int PAGE_ROWS = Batch.FULL_ROWS;

    private final ColumnDescriptor column;
    private final PageValues values;
    private final SmallInts repetitions = new SmallInts();
    private final SmallInts definitions = new SmallInts();
    private final int[] oneRow = new int[1];
    private final Supplier<PageWriter> pages;
    private int pageRows;
    private long valuesWritten;
    private long nullsWritten;

    /** @param pages of the row group under way */
    LeafWriter(ColumnDescriptor column, Supplier<PageWriter> pages) {
        this.column = column;
        this.pages = pages;
        values = PageValues.of(column.getPrimitiveType());
    }

    /** For a column that is not nested. */
    void addRows(Vector vector, Selection selection) throws IOException {
        var rows = selection.rows();
        for (int from = selection.from(), to; from < selection.to(); from = to) {
            to = values.add(vector, rows, from, Math.min(selection.to(), from + PAGE_ROWS - pageRows));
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
        if (pageRows >= PAGE_ROWS || values.isFull()) {
            writePage();
        }
    }

    void endChunk() throws IOException {
        if (pageRows > 0) {
            writePage();
        }
        values.endChunk(pages.get());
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
