package io.tarn.query.silver;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.batch.Vector;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableShape;
import io.tarn.query.clickhouse.RowBinary;
import io.tarn.query.layer.NeedsRebuild;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** Hands the rows of a {@link Difference} to the writer, and sees to it that the key stays unique. */
final class KeyedChanges {
    private final LakeStream stream;
    private final int table;
    private final SilverColumns columns;
    private final TableShape shape;
    private final RowHasher keys;

    KeyedChanges(LakeStream stream, int table, SilverColumns columns) {
        this.stream = stream;
        this.table = table;
        this.columns = columns;
        shape = columns.shape();
        keys = new RowHasher(shape.fields(), shape.key());
    }

    long applyAll(RowBinary source) {
        long rows = 0;
        while (source.hasMore()) {
            var operations = new ArrayList<Operation>();
            var batch = columns.read(source, () -> source.hasMore() && operations.add(operation(source.int64())));
            checkNewKeys(batch, operations);
            stream.apply(List.of(new Change.Rows(table, batch, operations)));
            rows += batch.size();
        }
        return rows;
    }

    private static Operation operation(long times) {
        if (Math.abs(times) != 1) {
            throw keyRepeats();
        }
        return times < 0 ? Operation.DELETE : Operation.INSERT;
    }

    /** Deletes come before all inserts, so a key that is inserted must have been deleted, or be in no row. */
    private void checkNewKeys(Batch batch, List<Operation> operations) {
        var keyColumns = shape.key().stream()
                .map(name -> batch.column(shape.names().indexOf(name)))
                .toList();
        if (keyColumns.stream().anyMatch(Vector::hasNulls)) {
            throw new NeedsRebuild("a changed row has a null in its key");
        }
        var keyRows = new Batch(keyColumns, null);
        var unseen = new BatchBuilder(
                shape.key().stream()
                        .map(name -> shape.fields().get(shape.names().indexOf(name)))
                        .toList(),
                0);
        var last = new HashMap<HashValue128, Operation>();
        for (int row = 0; row < batch.size(); row++) {
            var before = last.put(keys.hash(batch, row), operations.get(row));
            if (before == Operation.INSERT) {
                throw keyRepeats();
            }
            if (before == null && operations.get(row) == Operation.INSERT) {
                unseen.appendRow(keyRows, row);
            }
        }
        if (unseen.size() > 0) {
            var match = shape.key().stream()
                    .map(name -> new Lookup.Column(name, null))
                    .toList();
            stream.find(new Lookup(table, match, unseen.build(), shape.key()), _ -> {
                throw keyRepeats();
            });
        }
    }

    /** The rebuild then names the key. */
    private static NeedsRebuild keyRepeats() {
        return new NeedsRebuild("a key seems to repeat");
    }
}
