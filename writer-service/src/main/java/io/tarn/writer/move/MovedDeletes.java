package io.tarn.writer.move;

import io.tarn.common.problem.TarnException;
import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.parquet.ParquetWriter;
import io.tarn.writer.parquet.PositionDeletes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A file of deleted positions, written anew with the new paths of its data files. */
sealed interface MovedDeletes {
    /** Brings the file's entry in a manifest up to date. */
    void describeIn(GenericRecord file);

    static MovedDeletes write(FileMove move, String file, FileFormat format) {
        // The writers refuse a file that an earlier attempt left.
        move.target().deleteFile(move.moved(file));
        try {
            return switch (format) {
                case PARQUET -> Rows.write(move, file);
                case PUFFIN -> Vectors.write(move, file);
                default ->
                    throw TarnException.invalid(
                            "the position deletes in %s are not in Parquet. Compact the table and expire its older snapshots."
                                    .formatted(file));
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    record Rows(ParquetWriter.Written written) implements MovedDeletes {
        private static final int PATH = MetadataColumns.DELETE_FILE_PATH.fieldId();

        static Rows write(FileMove move, String file) throws IOException {
            var original = FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                    .ofPositionDeletes()
                    .withPath(file)
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(move.source().newInputFile(file).getLength())
                    .withRecordCount(0)
                    .build();
            var positions = new TreeMap<String, RoaringBitmap>();
            PositionDeletes.read(ParquetFile.open(move.source(), original))
                    .forEach((dataFile, deleted) -> positions.put(move.moved(dataFile), deleted));
            return new Rows(PositionDeletes.write(move.target().newOutputFile(move.moved(file)), positions));
        }

        @Override
        public void describeIn(GenericRecord file) {
            file.put("file_size_in_bytes", written.bytes());
            file.put("record_count", written.metrics().recordCount());
            file.put("split_offsets", written.splitOffsets());
            file.put("column_sizes", null);
            replacePath(file.get("lower_bounds"), written.metrics().lowerBounds());
            replacePath(file.get("upper_bounds"), written.metrics().upperBounds());
        }

        private static void replacePath(@Nullable Object bounds, Map<Integer, ByteBuffer> fresh) {
            if (bounds instanceof List<?> pairs) {
                pairs.stream()
                        .map(GenericRecord.class::cast)
                        .filter(pair -> pair.get("key").equals(PATH))
                        .forEach(pair -> pair.put("value", fresh.get(PATH)));
            }
        }
    }

    /** @param offsets of each vector in the new file, by its offset in the old one */
    record Vectors(long bytes, Map<Long, Long> offsets) implements MovedDeletes {
        static Vectors write(FileMove move, String file) throws IOException {
            var offsets = new HashMap<Long, Long>();
            try (var reader = Puffin.read(move.source().newInputFile(file)).build();
                    var writer = Puffin.write(move.target().newOutputFile(move.moved(file)))
                            .build()) {
                for (var vector : reader.readAll(reader.fileMetadata().blobs())) {
                    var old = vector.first();
                    var properties = new HashMap<>(old.properties());
                    properties.computeIfPresent("referenced-data-file", (_, dataFile) -> move.moved(dataFile));
                    var blob = new Blob(
                            old.type(),
                            old.inputFields(),
                            old.snapshotId(),
                            old.sequenceNumber(),
                            vector.second(),
                            null,
                            properties);
                    offsets.put(old.offset(), writer.write(blob).offset());
                }
                writer.finish();
                return new Vectors(writer.fileSize(), offsets);
            }
        }

        @Override
        public void describeIn(GenericRecord file) {
            file.put("file_size_in_bytes", bytes);
            file.put("content_offset", offsets.get((Long) file.get("content_offset")));
        }
    }
}
