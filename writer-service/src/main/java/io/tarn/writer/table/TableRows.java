package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A table's rows as its stream has left them: in files, committed or not, and in a buffer. One thread uses it at a time. */
public final class TableRows {
    private final Storage storage;
    private final IntSupplier freshIds;
    private final Drafts drafts;
    private final List<NestedField> droppedColumns = new ArrayList<>();
    private Layout layout;
    /** Where the files are read from when they are first needed. Null while these rows are to replace all of a table's. */
    private @Nullable TableMetadata stored;

    private @Nullable FileSet files;
    private @Nullable ChangeBuffer buffer;
    private boolean changed;

    /** @param stored null to start with no rows */
    public TableRows(Layout layout, @Nullable TableMetadata stored, IntSupplier freshIds, Storage storage) {
        this.layout = layout;
        this.stored = stored;
        this.freshIds = freshIds;
        this.storage = storage;
        drafts = new Drafts(storage);
    }

    public Layout layout() {
        return layout;
    }

    /** The data files written since the last commit. */
    public Drafts drafts() {
        return drafts;
    }

    /** Since the last commit. The files written since then may have them. */
    public List<NestedField> droppedColumns() {
        return List.copyOf(droppedColumns);
    }

    public boolean replacesAll() {
        return stored == null;
    }

    public boolean hasChanged() {
        return changed || replacesAll();
    }

    /** Empty until a change or a look-up has needed them. */
    public Optional<FileSet> filesIfRead() {
        return replacesAll() ? Optional.of(files()) : Optional.ofNullable(files);
    }

    public FileSet files() {
        if (files == null) {
            files = stored == null ? new FileSet(storage) : FileSet.read(stored, layout.boundsWorthKeeping(), storage);
        }
        return files;
    }

    public long bufferedBytes() {
        return buffer == null ? 0 : buffer.byteSize();
    }

    public void addStaged(List<LiveFile> staged) {
        files().add(staged);
    }

    public void apply(Batch batch, List<Operation> operations) {
        if (operations.size() != batch.size()) {
            throw TarnException.invalid(
                    "a batch has %d rows but %d operations.".formatted(batch.size(), operations.size()));
        }
        layout = layout.fitting(batch, freshIds);
        if (buffer == null) {
            buffer = new ChangeBuffer(layout);
        }
        buffer.apply(batch, operations);
        changed = true;
        storage.metrics().changes().increment(batch.size());
    }

    /** Buffered rows are written first, in the layout they came in. */
    public void alter(Layout next) {
        flush();
        layout.schema().columns().stream()
                .filter(column -> next.schema().findField(column.fieldId()) == null)
                .forEach(droppedColumns::add);
        layout = next;
    }

    public Iterator<Batch> find(Lookup lookup) {
        if (buffer != null) {
            files().delete(buffer.takeDeletes(), layout);
        }
        return new FoundRows(lookup, layout, buffer, files(), storage);
    }

    /** Looks up all the old rows at once, and meanwhile writes the new ones. */
    public void flush() {
        var changes = buffer;
        if (changes == null) {
            return;
        }
        var written = new ArrayList<LiveFile>();
        Parallel.forEach(
                List.<Runnable>of(
                        () -> written.addAll(changes.write(layout, drafts, storage)),
                        () -> files().delete(changes.takeDeletes(), layout)),
                Runnable::run);
        files().add(written);
        buffer = null;
    }

    public void committed(TableMetadata metadata) {
        stored = metadata;
        changed = false;
        droppedColumns.clear();
    }
}
