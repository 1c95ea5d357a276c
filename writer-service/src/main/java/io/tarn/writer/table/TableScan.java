package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.Vector;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.stream.TableShape;
import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Storage;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The live rows of a table's current snapshot, whoever wrote it. */
public final class TableScan implements Iterator<Batch> {
    private final Schema schema;
    private final List<Field> fields;
    private final List<NestedField> columns;
    private final FileIO io;
    private final Iterator<LiveFile> files;
    private @Nullable FileRows rows;
    private RoaringBitmap deleted = new RoaringBitmap();

    /** A field that the table lacks, or has with a type that does not fit, is null. */
    public TableScan(TableMetadata table, List<Field> fields, Storage storage) {
        this.fields = fields;
        schema = table.schema();
        io = storage.io();
        var shape = new TableShape(fields, List.of(), Partitioning.NONE, Duration.ZERO);
        var unusedIds = new AtomicInteger(table.lastColumnId());
        columns = Layout.of(table.location(), shape, schema.asStruct()::field, null, unusedIds::incrementAndGet)
                .columns();
        files = FileSet.read(table, Set.of(), storage).all().iterator();
    }

    @Override
    public boolean hasNext() {
        return files.hasNext() || (rows != null && rows.hasNext());
    }

    /** May be empty. */
    @Override
    public Batch next() {
        while (rows == null || !rows.hasNext()) {
            if (!files.hasNext()) {
                return new BatchBuilder(fields, 0).build();
            }
            var file = files.next();
            deleted = file.deletedSoFar(io).get();
            rows = new FileRows(ParquetFile.open(io, file.data), columns, schema);
        }
        var batch = rows.next();
        var live = rows.live(batch, deleted);
        if (live.size() == batch.size()) {
            return batch;
        }
        var vectors = IntStream.range(0, fields.size())
                .mapToObj(column ->
                        select(batch.column(column), fields.get(column).type(), live))
                .toList();
        var unmapped = batch.unmapped();
        return new Batch(
                vectors, unmapped == null ? null : (BytesVector) select(unmapped, DataType.Primitive.STRING, live));
    }

    private static Vector select(Vector source, DataType type, Selection selection) {
        var selected = type.newVector(selection.size());
        selection.copy(source, selected);
        return selected;
    }
}
