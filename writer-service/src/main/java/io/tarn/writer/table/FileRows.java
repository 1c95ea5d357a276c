package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;
import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.parquet.ParquetReader;
import io.tarn.writer.parquet.Selection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Some columns of a data file, as batches. */
final class FileRows implements Iterator<Batch> {
    private final ParquetReader reader;
    private final int columns;

    /** @param schema the table's, whose {@link Unmapped#COLUMN} is read too */
    FileRows(ParquetFile file, List<NestedField> columns, Schema schema) {
        var wanted = new ArrayList<>(columns);
        Optional.ofNullable(Layout.unmappedIn(schema)).ifPresent(wanted::add);
        reader = file.reader(wanted);
        this.columns = columns.size();
    }

    @Override
    public boolean hasNext() {
        return reader.hasNext();
    }

    /** Deleted rows included. */
    @Override
    public Batch next() {
        return batch(reader.next());
    }

    Batch pick(IntIterator positions) {
        return batch(reader.pick(positions));
    }

    /** Those rows of the batch just read that are not deleted. */
    Selection live(Batch batch, RoaringBitmap deleted) {
        int first = reader.position() - batch.size();
        var dead = deleted.getIntIterator();
        dead.advanceIfNeeded(first);
        var rows = new int[batch.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            if (dead.hasNext() && dead.peekNext() == first + row) {
                dead.next();
            } else {
                rows[count++] = row;
            }
        }
        return new Selection(rows, 0, count);
    }

    private Batch batch(List<Vector> vectors) {
        return new Batch(
                vectors.subList(0, columns), vectors.size() > columns ? (BytesVector) vectors.getLast() : null);
    }
}
