package io.tarn.writer.parquet;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;

/** A Parquet file being written. It holds the pages of one row group, compressed, until that ends. */
final class RowGroups implements AutoCloseable {
    private static final int LONGEST_BOUND = 64;

    private final MessageType schema;
    private final Compression compression = new Compression();
    private final org.apache.iceberg.io.PositionOutputStream out;
    private final ParquetFileWriter file;
    private ColumnChunkPageWriteStore pages;
    private boolean finished;

    RowGroups(OutputFile target, MessageType schema) throws IOException {
        this.schema = schema;
        // Every name is new, and to overwrite spares S3 a look-up.
        out = target.createOrOverwrite();
        file = new ParquetFileWriter(
                new Target(), schema, ParquetFileWriter.Mode.OVERWRITE, 0, 0, LONGEST_BOUND, LONGEST_BOUND, false);
        file.start();
        pages = newPages();
    }

    PageWriter pages(ColumnDescriptor column) {
        return pages.getPageWriter(column);
    }

    long heldBytes(List<ColumnDescriptor> columns) {
        long bytes = 0;
        for (ColumnDescriptor column : columns) {
            bytes += pages(column).getMemSize();
        }
        return bytes;
    }

    long writtenBytes() throws IOException {
        return out.getPos();
    }

    void endGroup(long rows) throws IOException {
        file.startBlock(rows);
        pages.flushToFileWriter(file);
        file.endBlock();
        pages.close();
        pages = newPages();
    }

    ParquetMetadata finish() throws IOException {
        file.end(Map.of());
        finished = true;
        return file.getFooter();
    }

    @Override
    public void close() throws IOException {
        compression.release();
        if (!finished) {
            out.close();
        }
    }

    private ColumnChunkPageWriteStore newPages() {
        return new ColumnChunkPageWriteStore(
                compression, schema, HeapByteBufferAllocator.getInstance(), LONGEST_BOUND, false);
    }

    private final class Target implements org.apache.parquet.io.OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) {
            return createOrOverwrite(blockSize);
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return new DelegatingPositionOutputStream(out) {
                @Override
                public long getPos() throws IOException {
                    return out.getPos();
                }
            };
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
