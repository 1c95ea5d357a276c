package io.tarn.writer.parquet;

import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** Writes a data file straight from vectors, a column at a time. Closing it unfinished leaves a file of no use. */
public final class ParquetWriter implements AutoCloseable {
    private static final long ROW_GROUP_BYTES = 16 << 20;

    private final List<ColumnDescriptor> descriptors;
    private final RowGroups groups;
    private final List<LeafWriter> leaves;
    private final List<ColumnWriter> columns;
    private long groupRows;
    private long heldBytes;

    public record Written(long bytes, Metrics metrics, List<Long> splitOffsets) {}

    public ParquetWriter(OutputFile target, FileSchema schema) throws IOException {
        descriptors = schema.parquet().getColumns();
        var file = new RowGroups(target, schema.parquet());
        groups = file;
        leaves = descriptors.stream()
                .map(column -> new LeafWriter(column, descriptors.size(), () -> file.pages(column)))
                .toList();
        var unclaimed = leaves.iterator();
        columns = schema.iceberg().columns().stream()
                .map(column -> ColumnWriter.of(column.type(), unclaimed))
                .toList();
    }

    public record FileSchema(Schema iceberg, MessageType parquet) {}

    /** Readers go by field ids, so the file's own names need only be safe and distinct. */
    public static FileSchema schemaFor(Schema schema) {
        var taken = new HashSet<String>();
        var renamed = new ArrayList<NestedField>();
        for (NestedField column : schema.columns()) {
            var name = AvroSchemaUtil.makeCompatibleName(column.name());
            while (!taken.add(name.toLowerCase(Locale.ROOT))) {
                name += "_" + column.fieldId();
            }
            renamed.add(NestedField.optional(column.fieldId(), name, column.type()));
        }
        return new FileSchema(schema, ParquetSchemaUtil.convert(new Schema(renamed), "table"));
    }

    /** @param vectors one for each column of the schema */
    public void write(List<Vector> vectors, Selection selection) throws IOException {
        for (int column = 0; column < columns.size(); column++) {
            columns.get(column).addRows(vectors.get(column), selection);
        }
        groupRows += selection.size();
        heldBytes = groups.heldBytes(descriptors);
        if (heldBytes >= ROW_GROUP_BYTES) {
            endGroup();
        }
    }

    /** Leaves out the pages still being filled. */
    public long bytesSoFar() throws IOException {
        return groups.writtenBytes() + heldBytes;
    }

    /** With the pages being filled. */
    public long heldBytes() {
        return heldBytes + leaves.stream().mapToLong(LeafWriter::heldBytes).sum();
    }

    public Written finish() throws IOException {
        if (groupRows > 0) {
            endGroup();
        }
        var footer = groups.finish();
        var metrics = ParquetUtil.footerMetrics(
                footer, leaves.stream().flatMap(leaf -> leaf.metrics().stream()), MetricsConfig.getDefault());
        return new Written(groups.writtenBytes(), metrics, ParquetUtil.getSplitOffsets(footer));
    }

    @Override
    public void close() throws IOException {
        groups.close();
    }

    private void endGroup() throws IOException {
        for (LeafWriter leaf : leaves) {
            leaf.endChunk();
        }
        groups.endGroup(groupRows);
        groupRows = 0;
        heldBytes = 0;
    }
}
