package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Folding;
import io.tarn.common.stream.Lookup;
import io.tarn.writer.index.KeyCodec;
import io.tarn.writer.index.Keys;
import io.tarn.writer.parquet.IcebergTypes;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The answer to a look-up. Which rows it has is settled at once; those in files are read as its batches are taken. */
final class FoundRows implements Iterator<Batch> {
    private final Layout layout;
    private final Storage storage;
    private final List<NestedField> wanted;
    private final List<Field> fields;
    private final Deque<Batch> copied = new ArrayDeque<>();
    private final Iterator<Map.Entry<DataFile, RoaringBitmap>> files;
    private @Nullable OpenFile file;
    private BatchBuilder page;

    private record OpenFile(FileRows rows, IntIterator positions) {}

    FoundRows(Lookup lookup, Layout layout, @Nullable ChangeBuffer buffer, FileSet stored, Storage storage) {
        this.layout = layout;
        this.storage = storage;
        wanted = layout.columns(lookup.wanted());
        fields = wanted.stream().map(IcebergTypes::field).toList();
        page = new BatchBuilder(fields, 1);
        var codec = codec(lookup, layout);
        var keys = new Keys();
        codec.encode(lookup.values(), comparable(lookup), keys);
        files = stored.find(keys, codec, layout).entrySet().iterator();
        if (buffer != null) {
            buffer.find(
                    codec,
                    keys,
                    (segment, rows) -> copy(layout.projection(wanted).apply(segment), rows));
        }
    }

    @Override
    public boolean hasNext() {
        return !copied.isEmpty() || page.size() > 0 || hasUnread();
    }

    /** Empty if nothing is left. */
    @Override
    public Batch next() {
        while (copied.isEmpty() && hasUnread()) {
            if (file == null || !file.positions().hasNext()) {
                var next = files.next();
                var rows = new FileRows(storage.pages().open(storage.io(), next.getKey()), wanted, layout.schema());
                file = new OpenFile(rows, next.getValue().getIntIterator());
            }
            var batch = file.rows().pick(file.positions());
            copy(batch, Selection.all(batch.size()));
        }
        if (copied.isEmpty()) {
            endPage();
        }
        return copied.removeFirst();
    }

    private boolean hasUnread() {
        return files.hasNext() || (file != null && file.positions().hasNext());
    }

    private void copy(Batch batch, Selection selection) {
        for (int index = selection.from(); index < selection.to(); index++) {
            for (int column = 0; column < fields.size(); column++) {
                page.appendFrom(
                        column,
                        batch,
                        column,
                        fields.get(column).name(),
                        selection.rows()[index]);
            }
            page.endRow();
            if (page.size() >= Batch.FULL_ROWS || page.byteSize() >= Batch.FULL_BYTES) {
                endPage();
            }
        }
    }

    private void endPage() {
        copied.add(page.build());
        page = new BatchBuilder(fields, 1);
    }

    private static KeyCodec codec(Lookup lookup, Layout layout) {
        if (lookup.wanted().isEmpty()
                || lookup.match().isEmpty()
                || lookup.match().size() != lookup.values().columns().size()) {
            throw TarnException.invalid("a look-up needs a column to return, and a value for each column to match.");
        }
        var foldings = new HashMap<String, Folding>();
        for (Lookup.Column column : lookup.match()) {
            if (column.folding() != null) {
                foldings.put(column.name(), column.folding());
            }
        }
        return new KeyCodec(
                layout.columns(lookup.match().stream().map(Lookup.Column::name).toList()), foldings);
    }

    /** The values with no null in them, which would equal nothing. An unmapped value is not null. */
    private static Selection comparable(Lookup lookup) {
        var values = lookup.values();
        var rows = IntStream.range(0, values.size())
                .filter(row -> IntStream.range(0, values.columns().size())
                        .allMatch(column -> !values.column(column).isNull(row)
                                || values.unmappedValues(row)
                                        .containsKey(lookup.match().get(column).name())))
                .toArray();
        return new Selection(rows, 0, rows.length);
    }
}
