package io.tarn.writer.table;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;
import io.tarn.writer.index.IndexWriter;
import io.tarn.writer.parquet.ParquetWriter;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Writes rows of one partition to data files, with their key indexes. It starts a new file when one is full. */
final class DataFileWriter implements AutoCloseable {
    private static final long FULL_BYTES = 128 << 20;
    /** Bounds a file's delete file, which each commit that deletes from it writes anew. */
    private static final int FULL_ROWS = 4 << 20;

    private final Layout layout;
    private final PartitionSpec spec;
    private final StructLike partition;
    private final FileIO io;
    private final Storage storage;
    private final UnaryOperator<Batch> keyColumns;
    private final BytesVector nulls = new BytesVector(0);
    private final List<LiveFile> written = new ArrayList<>();
    private String location = "";
    private int rows;
    private @Nullable ParquetWriter file;
    private @Nullable IndexWriter index;

    DataFileWriter(Layout layout, PartitionSpec spec, StructLike partition, FileIO io, Storage storage) {
        this.layout = layout;
        this.spec = spec;
        this.partition = partition;
        this.io = io;
        this.storage = storage;
        keyColumns = layout.projection(layout.key().columns());
    }

    void write(Batch batch, Selection selection) {
        if (selection.size() == 0) {
            return;
        }
        try {
            var parquet = file == null ? startFile() : file;
            parquet.write(vectors(batch), selection);
            if (index != null) {
                index.add(keyColumns.apply(batch), selection);
            }
            rows += selection.size();
            if (rows >= FULL_ROWS || parquet.bytesSoFar() >= FULL_BYTES) {
                endFile();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The heap that the open file takes. */
    long heldBytes() {
        return (file == null ? 0 : file.heldBytes()) + (index == null ? 0 : index.heldBytes());
    }

    /** In the order of their rows. */
    List<LiveFile> finish() {
        try {
            endFile();
            return written;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (var _ = file;
                var _ = index) {
            file = null;
            index = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Vector> vectors(Batch batch) {
        if (!layout.hasUnmapped()) {
            return batch.columns();
        }
        while (batch.unmapped() == null && nulls.size() < batch.size()) {
            nulls.appendNull();
        }
        var vectors = new ArrayList<>(batch.columns());
        vectors.add(requireNonNullElse(batch.unmapped(), nulls));
        return vectors;
    }

    private ParquetWriter startFile() throws IOException {
        location = layout.newFile(".parquet");
        rows = 0;
        index = layout.hasKey() ? storage.indexes().create(location, layout.key()) : null;
        file = new ParquetWriter(io.newOutputFile(location), layout.fileSchema());
        return file;
    }

    private void endFile() throws IOException {
        if (file == null) {
            return;
        }
        var result = file.finish();
        if (index != null) {
            index.finish();
        }
        close();
        storage.metrics().dataBytes().increment((double) result.bytes());
        var data = DataFiles.builder(spec)
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withPartition(partition)
                .withFileSizeInBytes(result.bytes())
                .withMetrics(result.metrics())
                .withSplitOffsets(result.splitOffsets())
                .build();
        written.add(new LiveFile(data, spec));
    }
}
