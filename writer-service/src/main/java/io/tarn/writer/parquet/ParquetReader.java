package io.tarn.writer.parquet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Vector;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.IntIterator;

/** Reads some columns of a file into vectors, a batch at a time and only forward. */
public final class ParquetReader {
    private final ParquetFile file;
    private final List<ColumnReader> columns;
    private final List<DataType> types;
    private long position;

    ParquetReader(ParquetFile file, List<ColumnReader> columns, List<NestedField> fields) {
        this.file = file;
        this.columns = columns;
        types = fields.stream()
                .map(field -> IcebergTypes.fromIceberg(field.type()))
                .toList();
    }

    public boolean hasNext() {
        return position < file.rows();
    }

    /** Of the next row. */
    public int position() {
        return Math.toIntExact(position);
    }

    public List<Vector> next() {
        int wanted = (int) Math.min(Batch.FULL_ROWS, file.rows() - position);
        var vectors = newVectors(wanted);
        try {
            while (wanted > 0 && !isFull(vectors)) {
                wanted -= readRows(vectors, wanted);
            }
        } catch (IOException e) {
            throw ParquetFile.unreadable(file.location(), e);
        }
        return vectors;
    }

    /** Takes ascending positions until the batch is full. */
    public List<Vector> pick(IntIterator positions) {
        var vectors = newVectors(1);
        try {
            for (int rows = 0; positions.hasNext() && rows < Batch.FULL_ROWS && !isFull(vectors); rows++) {
                position = positions.next();
                for (ColumnReader column : columns) {
                    for (LeafReader leaf : column.leaves()) {
                        leaf.seek(position);
                    }
                }
                readRows(vectors, 1);
            }
        } catch (IOException e) {
            throw ParquetFile.unreadable(file.location(), e);
        }
        return vectors;
    }

    private int readRows(List<Vector> vectors, int most) throws IOException {
        int rows = most;
        for (ColumnReader column : columns) {
            rows = Math.min(rows, column.step());
        }
        if (rows == 0) {
            throw new EOFException("a column has fewer rows than its file");
        }
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).readRows(vectors.get(column), rows);
        }
        position += rows;
        return rows;
    }

    private List<Vector> newVectors(int capacity) {
        return types.stream().map(type -> type.newVector(capacity)).toList();
    }

    private static boolean isFull(List<Vector> vectors) {
        long bytes = 0;
        for (Vector vector : vectors) {
            bytes += vector.byteSize();
        }
        return bytes >= Batch.FULL_BYTES;
    }
}
