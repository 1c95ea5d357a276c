package io.tarn.writer.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A Parquet file of any engine's making, open for reading. It holds nothing that needs closing. */
public final class ParquetFile {
    static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();

    private static final int TAIL_BYTES = 8;
    private static final int GUESSED_CHUNK_BYTES = 2048;
    /** Up to these sizes, one request for the file costs less than one for each column. */
    private static final int SCANNED_WHOLE = 2 << 20;

    private static final int CACHED_WHOLE = 256 << 10;

    private final String location;
    private final ByteRanges bytes;
    private final MessageType schema;
    private final List<BlockMetaData> groups;
    private final @Nullable PageCache cache;
    /** The first row of each row group, and the row count. */
    private final long[] groupStarts;

    private final Map<Long, List<PageLocation>> offsetIndexes = new ConcurrentHashMap<>();

    ParquetFile(FileIO io, ContentFile<?> file, @Nullable PageCache cache) {
        this.cache = cache;
        location = file.location();
        try {
            if (file.format() != FileFormat.PARQUET) {
                throw new IOException("it is %s, and Tarn reads only Parquet".formatted(file.format()));
            }
            bytes = new ByteRanges(
                    io.newInputFile(location, file.fileSizeInBytes()),
                    file.fileSizeInBytes(),
                    cache == null ? SCANNED_WHOLE : CACHED_WHOLE);
            var footer = readFooter(bytes);
            schema = footer.getFileMetaData().getSchema();
            groups = footer.getBlocks().stream()
                    .filter(group -> group.getRowCount() > 0)
                    .toList();
        } catch (IOException e) {
            throw unreadable(location, e);
        }
        groupStarts = new long[groups.size() + 1];
        for (int group = 0; group < groups.size(); group++) {
            groupStarts[group + 1] = groupStarts[group] + groups.get(group).getRowCount();
        }
    }

    /** For reading from start to end. {@link PageCache} opens files for look-ups. */
    public static ParquetFile open(FileIO io, ContentFile<?> file) {
        return new ParquetFile(io, file, null);
    }

    /** Columns are found by id and promoted to the wanted type. One that the file lacks is null. */
    public ParquetReader reader(List<NestedField> columns) {
        return new ParquetReader(
                this,
                columns.stream().map(column -> ColumnReader.of(this, column)).toList(),
                columns);
    }

    static UncheckedIOException unreadable(String location, IOException cause) {
        return new UncheckedIOException("%s cannot be read: %s".formatted(location, cause.getMessage()), cause);
    }

    String location() {
        return location;
    }

    MessageType schema() {
        return schema;
    }

    ByteRanges bytes() {
        return bytes;
    }

    @Nullable
    PageCache cache() {
        return cache;
    }

    long rows() {
        return groupStarts[groups.size()];
    }

    int groupOf(long row) {
        int found = Arrays.binarySearch(groupStarts, row);
        return found >= 0 ? found : -found - 2;
    }

    long firstRow(int group) {
        return groupStarts[group];
    }

    ColumnChunkMetaData chunk(int group, int leaf) {
        return groups.get(group).getColumns().get(leaf);
    }

    /** None if the file's writer made no offset index. */
    List<PageLocation> pagesOf(ColumnChunkMetaData chunk) throws IOException {
        var reference = chunk.getOffsetIndexReference();
        if (reference == null) {
            return List.of();
        }
        var pages = offsetIndexes.get(reference.getOffset());
        if (pages == null) {
            var index = bytes.read(reference.getOffset(), reference.getLength());
            pages = Util.readOffsetIndex(new ByteArrayInputStream(index)).getPage_locations();
            offsetIndexes.put(reference.getOffset(), pages);
        }
        return pages;
    }

    long roughHeapBytes() {
        return bytes.heldBytes() + (long) GUESSED_CHUNK_BYTES * groups.size() * schema.getFieldCount();
    }

    private static ParquetMetadata readFooter(ByteRanges bytes) throws IOException {
        long end = bytes.length() - TAIL_BYTES;
        int size = end < 0 ? -1 : BytesUtils.readIntLittleEndian(bytes.read(end, TAIL_BYTES), 0);
        if (size < 0 || size > end) {
            throw new IOException("it has no Parquet footer");
        }
        return CONVERTER.fromParquetMetadata(
                Util.readFileMetaData(new ByteArrayInputStream(bytes.read(end - size, size))));
    }
}
