package io.tarn.cdc.rows;

import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import java.util.ArrayList;
import java.util.List;

/** Changes to one lake table that are not sent yet. */
final class RowBuffer {
    final Target target;
    final Projection projection;
    final BatchBuilder rows;
    final List<Op> ops;

    RowBuffer(Target target, Projection projection, List<Field> fields, int capacity) {
        this.target = target;
        this.projection = projection;
        rows = new BatchBuilder(fields, capacity);
        ops = new ArrayList<>(capacity);
    }

    void endRow(Op op) {
        rows.endRow();
        ops.add(op);
    }
}
