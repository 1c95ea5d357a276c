package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Operation;
import io.tarn.writer.index.KeyCodec;
import io.tarn.writer.index.KeyMap;
import io.tarn.writer.index.Keys;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Storage;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/** A table's changes since its last flush, folded: the rows that survive, and the keys to delete from its files. */
final class ChangeBuffer {
    /** A key, and the copies that sorting it takes. */
    private static final int BYTES_PER_DELETE = 48;

    private final Layout layout;
    private final UnaryOperator<Batch> keyColumns;
    private final RowBuffer rows;
    private final BitSet dead = new BitSet();
    private final RowChains byKey = new RowChains();
    private final Map<String, RowChains> byOtherColumns = new HashMap<>();
    private Keys deletes = new Keys();

    ChangeBuffer(Layout layout) {
        this.layout = layout;
        keyColumns = layout.projection(layout.key().columns());
        rows = new RowBuffer(layout.shape().fields());
    }

    void apply(Batch batch, List<Operation> operations) {
        var numbers = rows.add(batch, added(operations));
        if (!layout.hasKey()) {
            if (operations.stream().anyMatch(operation -> operation != Operation.INSERT)) {
                throw TarnException.invalid("a table without a key takes only inserts.");
            }
            return;
        }
        var keys = new Keys();
        layout.key().encode(keyColumns.apply(batch), Selection.all(batch.size()), keys);
        for (int row = 0, next = 0; row < keys.size(); row++) {
            long high = keys.high(row);
            long low = keys.low(row);
            var operation = operations.get(row);
            if (operation == Operation.INSERT) {
                byKey.push(high, low, numbers[next++]);
                continue;
            }
            int old = operation == Operation.DELETE ? byKey.pop(high, low) : byKey.replace(high, low, numbers[next++]);
            if (old == KeyMap.ABSENT) {
                deletes.add(high, low);
            } else {
                dead.set(old);
            }
        }
    }

    /** The keys whose old rows are in the files, if anywhere. Each is handed out once. */
    Keys takeDeletes() {
        var taken = deletes;
        deletes = new Keys();
        return taken;
    }

    /** Hands over the live rows that have any of the keys. */
    void find(KeyCodec codec, Keys keys, BiConsumer<Batch, Selection> found) {
        var chains = codec.signature().equals(layout.key().signature()) ? byKey : chainsUpToDate(codec);
        var numbers = new RoaringBitmap();
        for (int key = 0; key < keys.size(); key++) {
            if (key == 0 || keys.high(key) != keys.high(key - 1) || keys.low(key) != keys.low(key - 1)) {
                chains.collect(keys.high(key), keys.low(key), dead, numbers);
            }
        }
        rows.forEachSegment(numbers.toArray(), found);
    }

    /** @param current may have gained {@link Unmapped#COLUMN} since the buffer began */
    List<LiveFile> write(Layout current, FileIO io, Storage storage) {
        return rows.write(current, dead, io, storage);
    }

    long byteSize() {
        long bytes = rows.byteSize() + byKey.byteSize() + (long) deletes.size() * BYTES_PER_DELETE;
        for (RowChains chains : byOtherColumns.values()) {
            bytes += chains.byteSize();
        }
        return bytes;
    }

    private RowChains chainsUpToDate(KeyCodec codec) {
        var chains = byOtherColumns.computeIfAbsent(codec.signature(), _ -> new RowChains());
        var numbers = rows.numbers(chains.end, dead);
        chains.end = rows.end();
        if (numbers.length > 0) {
            var columns = layout.projection(codec.columns());
            var keys = new Keys();
            rows.forEachSegment(numbers, (segment, selection) -> codec.encode(columns.apply(segment), selection, keys));
            for (int index = 0; index < numbers.length; index++) {
                chains.push(keys.high(index), keys.low(index), numbers[index]);
            }
        }
        return chains;
    }

    private static Selection added(List<Operation> operations) {
        var rows = new int[operations.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            if (operations.get(row) != Operation.DELETE) {
                rows[count++] = row;
            }
        }
        return new Selection(rows, 0, count);
    }
}
