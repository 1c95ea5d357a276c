package io.tarn.common.batch;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one batch row by row: append a value to every column, then call {@link #endRow}. */
public final class BatchBuilder {
    private final List<Field> fields;
    private final Vector[] columns;
    private final Map<String, String> unmappedInRow = new LinkedHashMap<>();
    private @Nullable BytesVector unmapped;
    private int size;

    public BatchBuilder(List<Field> fields, int capacity) {
        this.fields = fields;
        columns = new Vector[fields.size()];
        Arrays.setAll(columns, index -> fields.get(index).type().newVector(capacity));
    }

    public Vector column(int index) {
        return columns[index];
    }

    /** Appends null to the column, and keeps the text of the value that it cannot hold. */
    public void appendUnmapped(int column, String text) {
        columns[column].appendNull();
        unmappedInRow.put(fields.get(column).name(), text);
    }

    /** Appends a value from a column of the same type, with its unmapped text if it has one. */
    public void appendFrom(int column, Batch source, int sourceColumn, String sourceName, int row) {
        var values = source.column(sourceColumn);
        var text = values.isNull(row) ? source.unmappedValues(row).get(sourceName) : null;
        if (text == null) {
            columns[column].appendFrom(values, row);
        } else {
            appendUnmapped(column, text);
        }
    }

    /** Appends and ends a whole row of a batch with the same fields. */
    public void appendRow(Batch source, int row) {
        for (int column = 0; column < columns.length; column++) {
            columns[column].appendFrom(source.column(column), row);
        }
        unmappedInRow.putAll(source.unmappedValues(row));
        endRow();
    }

    public void endRow() {
        if (!unmappedInRow.isEmpty()) {
            unmappedUpToThisRow().append(Unmapped.format(unmappedInRow));
            unmappedInRow.clear();
        }
        size++;
    }

    public int size() {
        return size;
    }

    public long byteSize() {
        long bytes = 0;
        for (Vector column : columns) {
            bytes += column.byteSize();
        }
        return bytes;
    }

    /** The builder must not be used afterwards. */
    public Batch build() {
        return new Batch(List.of(columns), unmapped == null ? null : unmappedUpToThisRow());
    }

    private BytesVector unmappedUpToThisRow() {
        if (unmapped == null) {
            unmapped = new BytesVector(0);
        }
        while (unmapped.size() < size) {
            unmapped.appendNull();
        }
        return unmapped;
    }
}
