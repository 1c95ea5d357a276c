package io.tarn.writer.table;

import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/** Copies the live rows of some files of one partition into new ones, while the table goes on changing. */
public final class Rewrite {
    private final FileSet files;
    private final Layout layout;
    private final Storage storage;
    private final PartitionSpec spec;
    private final List<Input> inputs;
    private final List<RoaringBitmap> leftOut = new ArrayList<>();
    private List<LiveFile> outputs = List.of();

    private record Input(LiveFile file, DataFile data, Supplier<RoaringBitmap> deleted) {}

    /** Only right after a commit, on the table's thread. */
    public Rewrite(FileSet files, List<LiveFile> chosen, Layout layout, Storage storage) {
        this.files = files;
        this.layout = layout;
        this.storage = storage;
        spec = chosen.getFirst().spec;
        inputs = chosen.stream()
                .map(file -> new Input(file, file.data, file.deletedSoFar(storage.io())))
                .toList();
        chosen.forEach(file -> file.rewriting = true);
    }

    /** On any thread. It stops early once it is cancelled. */
    public void write(FileIO io, BooleanSupplier cancelled) {
        try (var writer =
                new DataFileWriter(layout, spec, inputs.getFirst().data().partition(), io, storage)) {
            for (Input input : inputs) {
                leftOut.add(input.deleted().get());
                var rows = new FileRows(ParquetFile.open(io, input.data()), layout.columns(), layout.schema());
                while (rows.hasNext()) {
                    if (cancelled.getAsBoolean()) {
                        throw new CancellationException();
                    }
                    var batch = rows.next();
                    var live = rows.live(batch, leftOut.getLast());
                    writer.write(batch, live);
                    storage.metrics().compactedRows().increment(live.size());
                }
            }
            outputs = writer.finish();
        }
    }

    /** On the table's thread: swaps the files, and carries over the deletes that came meanwhile. */
    public void swapIn() {
        long firstRow = 0;
        for (int index = 0; index < inputs.size(); index++) {
            var input = inputs.get(index);
            var skipped = leftOut.get(index);
            for (int position : RoaringBitmap.andNot(input.file().deleted(storage.io()), skipped)) {
                deleteFromOutputs(firstRow + position - skipped.rankLong(position));
            }
            firstRow += input.data().recordCount()
                    - skipped.rangeCardinality(0, input.data().recordCount());
            files.remove(input.file());
        }
        files.add(outputs);
    }

    /** On the table's thread: leaves the files as they are. */
    public void giveUp() {
        inputs.forEach(input -> input.file().rewriting = false);
    }

    private void deleteFromOutputs(long row) {
        long position = row;
        for (LiveFile output : outputs) {
            if (position < output.data.recordCount()) {
                output.deleted(storage.io()).add((int) position);
                output.dirty = true;
                return;
            }
            position -= output.data.recordCount();
        }
        throw new IllegalStateException("A compaction lost row " + row);
    }
}
