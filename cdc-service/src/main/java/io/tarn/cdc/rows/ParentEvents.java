package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Reads from one table's events what its children need to know. */
final class ParentEvents {
    private final int[] columns;
    private final List<Field> fields;

    ParentEvents(TableDefinition parent, Set<String> referenced) {
        columns = referenced.stream()
                .mapToInt(parent::indexOf)
                .filter(index -> index >= 0)
                .toArray();
        fields = Arrays.stream(columns).mapToObj(parent.fields()::get).toList();
    }

    /** False if the table has none of the columns that its children refer to. */
    boolean areReadable() {
        return columns.length > 0;
    }

    /** Deleted rows come together. Updated ones come singly, because a statement can move a row onto the key that another has just left. */
    void read(RowsEvent event, LoggedRows rows, Consumer<ParentRows> taker) {
        var known = namesOf(event.before()::get);
        var deleted = new BatchBuilder(fields, 0);
        for (rows.start(event); rows.next(event); ) {
            if (event.kind() == RowsEvent.Kind.DELETE) {
                appendRow(deleted, rows::appendBefore);
                continue;
            }
            var changed = namesOf(rows::changes);
            if (!changed.isEmpty()) {
                var before = appendRow(new BatchBuilder(fields, 1), rows::appendBefore);
                var after = appendRow(new BatchBuilder(fields, 1), rows::appendUpdated);
                taker.accept(new ParentRows(fields, known::contains, before.build(), after.build(), changed));
            }
        }
        if (deleted.size() > 0) {
            taker.accept(new ParentRows(fields, known::contains, deleted.build(), null, List.of()));
        }
    }

    private List<String> namesOf(IntPredicate chosen) {
        var names = new ArrayList<String>();
        for (int index = 0; index < columns.length; index++) {
            if (chosen.test(columns[index])) {
                names.add(fields.get(index).name());
            }
        }
        return names;
    }

    private interface ValueSource {
        void append(int column, BatchBuilder out, int outColumn);
    }

    private BatchBuilder appendRow(BatchBuilder out, ValueSource values) {
        for (int index = 0; index < columns.length; index++) {
            values.append(columns[index], out, index);
        }
        out.endRow();
        return out;
    }
}
