package io.tarn.writer.table;

import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file of a table, and which of its rows are deleted. One thread uses it at a time. */
public final class LiveFile {
    /** Compaction merges files below this size. */
    public static final long SMALL_BYTES = 8 << 20;

    DataFile data;
    PartitionSpec spec;
    boolean committed;
    /** A compaction is reading it, and will take it out of the table. */
    boolean rewriting;
    /** Those in the table that hold deletes of this file alone. */
    List<DeleteFile> deleteFiles = List.of();
    /** Its delete files lack some of its deleted positions. */
    boolean dirty;

    private @Nullable RoaringBitmap deleted;

    public LiveFile(DataFile data, PartitionSpec spec) {
        this.data = data;
        this.spec = spec;
    }

    public DataFile data() {
        return data;
    }

    public boolean isBeingRewritten() {
        return rewriting;
    }

    public long deletedRows() {
        return deleted != null
                ? deleted.getLongCardinality()
                : Math.min(
                        data.recordCount(),
                        deleteFiles.stream().mapToLong(DeleteFile::recordCount).sum());
    }

    /** Equal for the files of one partition. */
    public Object partitionKey() {
        return List.of(spec.specId(), Specs.values(data.partition()));
    }

    /** Read on first use. */
    RoaringBitmap deleted(FileIO io) {
        if (deleted == null) {
            deleted = readDeleted(io, data, deleteFiles);
        }
        return deleted;
    }

    /** For another thread: the positions deleted so far, without reading them on this one. */
    Supplier<RoaringBitmap> deletedSoFar(FileIO io) {
        var file = data;
        var files = deleteFiles;
        var copy = deleted == null ? null : deleted.clone();
        return () -> copy == null ? readDeleted(io, file, files) : copy;
    }

    void relabel(FileCopier target) {
        data = target.copy(data);
        deleteFiles = deleteFiles.stream().map(target::copy).toList();
        spec = target.spec();
    }

    private static RoaringBitmap readDeleted(FileIO io, DataFile data, List<DeleteFile> deleteFiles) {
        var positions = new RoaringBitmap();
        for (DeleteFile file : deleteFiles) {
            positions.or(DeleteFiles.read(file, data.location(), io));
        }
        return positions;
    }
}
