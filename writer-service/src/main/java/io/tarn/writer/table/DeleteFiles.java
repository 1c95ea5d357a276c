package io.tarn.writer.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.parquet.PositionDeletes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** A data file's deleted positions at rest: a position delete file in format 2, a deletion vector in format 3. */
public final class DeleteFiles {
    public static final int VECTORS_SINCE_FORMAT = 3;

    /** What the position delete files that were written last hold, since layers ask for them at once. */
    private static final Cache<String, RoaringBitmap> RECENT = Caffeine.newBuilder()
            .maximumWeight(4 << 20)
            .<String, RoaringBitmap>weigher((location, positions) -> 2 * location.length() + positions.getSizeInBytes())
            .executor(Runnable::run)
            .build();

    private DeleteFiles() {}

    /** What a position delete file deletes, by data file. The bitmaps are not to be changed. */
    public static Map<String, RoaringBitmap> positions(DeleteFile deletes, FileIO io) {
        var known = RECENT.getIfPresent(deletes.location());
        return known != null && deletes.referencedDataFile() != null
                ? Map.of(deletes.referencedDataFile(), known)
                : PositionDeletes.read(ParquetFile.open(io, deletes));
    }

    static DeleteFile write(LiveFile file, int formatVersion, Layout layout, FileIO io) {
        try {
            return formatVersion < VECTORS_SINCE_FORMAT
                    ? writePositions(file, layout, io)
                    : writeVector(file, layout, io);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static RoaringBitmap read(DeleteFile deletes, String dataFile, FileIO io) {
        return ContentFileUtil.isDV(deletes)
                ? readVector(deletes, io)
                : PositionDeletes.read(ParquetFile.open(io, deletes)).getOrDefault(dataFile, new RoaringBitmap());
    }

    private static DeleteFile writePositions(LiveFile file, Layout layout, FileIO io) throws IOException {
        var location = layout.newFile("-deletes.parquet");
        var written = PositionDeletes.write(io.newOutputFile(location), file.data.location(), file.deleted(io));
        RECENT.put(location, file.deleted(io).clone());
        return FileMetadata.deleteFileBuilder(file.spec)
                .ofPositionDeletes()
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withPartition(file.data.partition())
                .withFileSizeInBytes(written.bytes())
                .withMetrics(written.metrics())
                .withSplitOffsets(written.splitOffsets())
                .withReferencedDataFile(file.data.location())
                .build();
    }

    private static DeleteFile writeVector(LiveFile file, Layout layout, FileIO io) throws IOException {
        var writer = new BaseDVFileWriter(() -> io.newOutputFile(layout.newFile("-deletes.puffin")), _ -> null);
        try (writer) {
            for (int position : file.deleted(io)) {
                writer.delete(file.data.location(), position, file.spec, file.data.partition());
            }
        }
        return writer.result().deleteFiles().getFirst();
    }

    private static RoaringBitmap readVector(DeleteFile vector, FileIO io) {
        var bytes = new byte[Math.toIntExact(vector.contentSizeInBytes())];
        try (var in =
                io.newInputFile(vector.location(), vector.fileSizeInBytes()).newStream()) {
            in.seek(vector.contentOffset());
            IOUtil.readFully(in, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var positions = new RoaringBitmap();
        PositionDeleteIndex.deserialize(bytes, vector).forEach(position -> positions.add(Math.toIntExact(position)));
        return positions;
    }
}
