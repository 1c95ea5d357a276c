package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.io.FileIO;

/**
 * Writes rows of any partitions. The first few partitions each get an open file, and so take their rows while these are
 * still in the processor's cache. The rows of all others wait in a buffer, to be sorted.
 */
public final class FanOut implements AutoCloseable {
    private static final int MOST_PARTITIONS = 100_000;
    private static final int MOST_OPEN_FILES = 32;
    private static final int MOST_OPEN_COLUMNS = 512;

    private final Layout layout;
    private final FileIO io;
    private final Storage storage;
    private final Partitioner partitioner;
    private final int mostOpen;
    private final List<DataFileWriter> open = new ArrayList<>();
    private final RowBuffer waiting;

    public FanOut(Layout layout, FileIO io, Storage storage) {
        this.layout = layout;
        this.io = io;
        this.storage = storage;
        partitioner = new Partitioner(layout);
        mostOpen = Math.clamp(MOST_OPEN_COLUMNS / layout.schema().columns().size(), 1, MOST_OPEN_FILES);
        waiting = new RowBuffer(layout.shape().fields());
    }

    public static TarnException tooFine(Layout layout, long mostFiles) {
        return new TarnException(
                ErrorCode.INVALID_PARTITION,
                "the partitioning '%s' would make more than %d files. Choose a coarser one, such as by month or bucket."
                        .formatted(layout.shape().partitioning(), mostFiles));
    }

    public void write(Batch batch) {
        var partitions = partitioner.assign(batch, Selection.all(batch.size()));
        if (partitioner.count() > MOST_PARTITIONS) {
            throw tooFine(layout, MOST_PARTITIONS);
        }
        while (open.size() < Math.min(mostOpen, partitioner.count())) {
            open.add(new DataFileWriter(layout, layout.spec(), partitioner.partition(open.size()), io, storage));
        }
        if (partitioner.count() == 1) {
            open.getFirst().write(batch, Selection.all(batch.size()));
            return;
        }
        var groups = group(partitions, open.size());
        for (int file = 0; file < open.size(); file++) {
            open.get(file).write(batch, groups.get(file));
        }
        waiting.add(batch, groups.getLast());
    }

    /** What {@link #finish} would free, beyond the one row group that any writer needs. */
    public long spareBytes() {
        return open.stream().skip(1).mapToLong(DataFileWriter::heldBytes).sum() + waiting.byteSize();
    }

    public List<LiveFile> finish() {
        var files = new ArrayList<LiveFile>();
        Parallel.map(open, DataFileWriter::finish).forEach(files::addAll);
        files.addAll(waiting.write(layout, new BitSet(), io, storage));
        return files;
    }

    /** Gives up the unfinished files, which the caller then deletes. */
    @Override
    public void close() {
        for (DataFileWriter file : open) {
            try {
                file.close();
            } catch (RuntimeException _) {
                // The file is of no use anyway.
            }
        }
    }

    /** The rows of each partition below {@code rest}, and then all the others. */
    private static List<Selection> group(int[] partitions, int rest) {
        var starts = new int[rest + 2];
        for (int partition : partitions) {
            starts[Math.min(partition, rest) + 1]++;
        }
        var rows = new int[partitions.length];
        var groups = new ArrayList<Selection>();
        for (int group = 0; group <= rest; group++) {
            starts[group + 1] += starts[group];
            groups.add(new Selection(rows, starts[group], starts[group + 1]));
        }
        for (int row = 0; row < rows.length; row++) {
            rows[starts[Math.min(partitions[row], rest)]++] = row;
        }
        return groups;
    }
}
