package io.tarn.cdc.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The columns that the mode {@code append} adds to each change. */
public final class History {
    static final List<Field> FIELDS = List.of(
            new Field("_tarn_op", Primitive.STRING),
            new Field("_tarn_time", Primitive.TIMESTAMPTZ),
            new Field("_tarn_position", Primitive.STRING),
            new Field("_tarn_sequence", Primitive.LONG));

    public enum Op {
        SNAPSHOT,
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    private History() {}

    /** @param firstSequence orders the changes of one job; snapshot rows all have 0 */
    public static Batch stamp(Batch rows, List<Op> ops, Instant time, String position, long firstSequence) {
        var stamps = new BatchBuilder(FIELDS, rows.size());
        for (int row = 0; row < rows.size(); row++) {
            ((BytesVector) stamps.column(0)).append(ops.get(row).name().toLowerCase(Locale.ROOT));
            ((LongVector) stamps.column(1)).append(TimeUnit.MILLISECONDS.toMicros(time.toEpochMilli()));
            ((BytesVector) stamps.column(2)).append(position);
            ((LongVector) stamps.column(3)).append(ops.get(row) == Op.SNAPSHOT ? 0 : firstSequence + row);
        }
        return new Batch(
                Stream.concat(rows.columns().stream(), stamps.build().columns().stream())
                        .toList(),
                rows.unmapped());
    }
}
