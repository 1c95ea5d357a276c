package io.tarn.writer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.LongVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.RoaringBitmap;

/** Iceberg's position delete files. */
public final class PositionDeletes {
    private static final NestedField PATH = MetadataColumns.DELETE_FILE_PATH;
    private static final NestedField POSITION = MetadataColumns.DELETE_FILE_POS;
    private static final MessageType SCHEMA = ParquetSchemaUtil.convert(new Schema(PATH, POSITION), "table");
    private static final int PAGE_ROWS = 1 << 16;

    private PositionDeletes() {}

    /** Writes the deleted positions, at least one, of one data file. */
    public static ParquetWriter.Written write(OutputFile target, String dataFile, RoaringBitmap positions)
            throws IOException {
        return write(target, new TreeMap<>(Map.of(dataFile, positions)));
    }

    /** Writes a row group for each data file. */
    public static ParquetWriter.Written write(OutputFile target, NavigableMap<String, RoaringBitmap> deleted)
            throws IOException {
        try (var file = new RowGroups(target, SCHEMA)) {
            long rows = 0;
            for (var ofFile : deleted.entrySet()) {
                var positions = ofFile.getValue();
                writePaths(file, ofFile.getKey(), positions.getCardinality());
                writePositions(file, positions);
                file.endGroup(positions.getLongCardinality());
                rows += positions.getLongCardinality();
            }
            var footer = file.finish();
            // Readers match the file to its data file by these bounds, so they are never truncated.
            var metrics = new Metrics(
                    rows,
                    null,
                    Map.of(PATH.fieldId(), rows, POSITION.fieldId(), rows),
                    Map.of(PATH.fieldId(), 0L, POSITION.fieldId(), 0L),
                    null,
                    bounds(
                            deleted.firstKey(),
                            deleted.values().stream()
                                    .mapToInt(RoaringBitmap::first)
                                    .min()
                                    .orElseThrow()),
                    bounds(
                            deleted.lastKey(),
                            deleted.values().stream()
                                    .mapToInt(RoaringBitmap::last)
                                    .max()
                                    .orElseThrow()));
            return new ParquetWriter.Written(file.writtenBytes(), metrics, ParquetUtil.getSplitOffsets(footer));
        }
    }

    /** The deleted positions, by data file. */
    public static Map<String, RoaringBitmap> read(ParquetFile file) {
        var deleted = new HashMap<String, RoaringBitmap>();
        var reader = file.reader(List.of(PATH, POSITION));
        while (reader.hasNext()) {
            var columns = reader.next();
            var paths = (BytesVector) columns.getFirst();
            var positions = (LongVector) columns.getLast();
            for (int row = 0; row < paths.size(); ) {
                var ofFile = deleted.computeIfAbsent(paths.text(row), _ -> new RoaringBitmap());
                do {
                    ofFile.add(Math.toIntExact(positions.get(row++)));
                } while (row < paths.size() && repeats(paths, row));
            }
        }
        return deleted;
    }

    private static boolean repeats(BytesVector paths, int row) {
        int start = paths.start(row);
        return Arrays.equals(
                paths.bytes(), paths.start(row - 1), start, paths.bytes(), start, start + paths.length(row));
    }

    private static void writePaths(RowGroups file, String dataFile, int rows) throws IOException {
        var column = SCHEMA.getColumns().getFirst();
        var path = dataFile.getBytes(UTF_8);
        Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
        statistics.updateStats(Binary.fromConstantByteArray(path));
        var oneRunOfTheOnlyId = BytesInput.concat(
                BytesInput.from(new byte[] {1}),
                BytesInput.fromUnsignedVarInt(rows << 1),
                BytesInput.from(new byte[1]));
        var pages = file.pages(column);
        pages.writePage(oneRunOfTheOnlyId, rows, rows, statistics, Encoding.RLE, Encoding.RLE, Encoding.RLE_DICTIONARY);
        pages.writeDictionaryPage(new DictionaryPage(
                BytesInput.concat(BytesInput.fromInt(path.length), BytesInput.from(path)), 1, Encoding.PLAIN));
    }

    /** Engines read delete files row by row, through readers that all know the delta encoding of integers. */
    private static void writePositions(RowGroups file, RoaringBitmap positions) throws IOException {
        var column = SCHEMA.getColumns().getLast();
        var page = new int[Math.min(PAGE_ROWS, positions.getCardinality())];
        for (var unwritten = positions.getBatchIterator(); unwritten.hasNext(); ) {
            int rows = unwritten.nextBatch(page);
            try (var deltas = new DeltaBinaryPackingValuesWriterForLong(
                    rows + Long.SIZE, 4 * PAGE_ROWS, HeapByteBufferAllocator.getInstance())) {
                for (int row = 0; row < rows; row++) {
                    deltas.writeLong(page[row]);
                }
                Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
                statistics.updateStats((long) page[0]);
                statistics.updateStats((long) page[rows - 1]);
                file.pages(column)
                        .writePage(
                                deltas.getBytes(),
                                rows,
                                rows,
                                statistics,
                                Encoding.RLE,
                                Encoding.RLE,
                                deltas.getEncoding());
            }
        }
    }

    private static Map<Integer, ByteBuffer> bounds(String dataFile, long position) {
        return Map.of(
                PATH.fieldId(),
                Conversions.toByteBuffer(PATH.type(), dataFile),
                POSITION.fieldId(),
                Conversions.toByteBuffer(POSITION.type(), position));
    }
}
