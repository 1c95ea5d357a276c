package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import io.tarn.writer.index.KeyMap;
import io.tarn.writer.parquet.IcebergTypes;
import io.tarn.writer.parquet.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Numbers the partitions of rows from 0. Iceberg's transforms run only for values that it has not seen lately. */
final class Partitioner {
    private final PartitionSpec spec;
    private final List<Part> parts;
    private final List<StructLike> partitions = new ArrayList<>();

    Partitioner(Layout layout) {
        spec = layout.spec();
        parts = spec.fields().stream()
                .map(field -> new Part(layout.schema(), field))
                .toList();
    }

    int count() {
        return partitions.size();
    }

    StructLike partition(int number) {
        return partitions.get(number);
    }

    /** The partition of each selected row. */
    int[] assign(Batch batch, Selection selection) {
        var numbers = new int[selection.size()];
        for (Part part : parts) {
            part.refine(batch, selection, numbers);
        }
        for (int index = 0; index < numbers.length; index++) {
            if (numbers[index] == partitions.size()) {
                int row = selection.rows()[selection.from() + index];
                var values = new ArrayList<@Nullable Object>();
                parts.forEach(part -> values.add(part.apply(batch.column(part.column), row)));
                partitions.add(Specs.partition(spec, values));
            }
        }
        return numbers;
    }

    private static final class Part {
        private static final int REMEMBERED = 1024;
        private static final long HOUR_MICROS = 3_600_000_000L;

        private final int column;
        private final DataType type;
        private final Function<Object, ?> transform;
        /** All values with the same quotient are in the same partition. */
        private final long grain;

        private final Map<@Nullable Object, Integer> results = new HashMap<>();
        private final KeyMap refined = new KeyMap();
        private final long[] seenNumbers = new long[REMEMBERED];
        private final byte[][] seenBytes = new byte[REMEMBERED][];
        /** Each plus one. */
        private final int[] seenResults = new int[REMEMBERED];

        @SuppressWarnings("unchecked") // It is given only values of the type that it is bound to.
        Part(Schema schema, PartitionField field) {
            var source = schema.findField(field.sourceId());
            column = schema.columns().indexOf(source);
            type = IcebergTypes.fromIceberg(source.type());
            transform = (Function<Object, ?>) field.transform().bind(source.type());
            grain = switch (field.transform().toString()) {
                case "hour" -> HOUR_MICROS;
                case "day", "month", "year" -> type == DataType.Primitive.DATE ? 1 : 24 * HOUR_MICROS;
                default -> 1;
            };
        }

        /** Splits the groups that the rows are in by this part's values. */
        void refine(Batch batch, Selection selection, int[] groups) {
            var vector = batch.column(column);
            for (int index = 0; index < groups.length; index++) {
                int result = resultOf(vector, selection.rows()[selection.from() + index]);
                int group = refined.get(groups[index], result);
                if (group == KeyMap.ABSENT) {
                    group = refined.size();
                    refined.put(groups[index], result, group);
                }
                groups[index] = group;
            }
        }

        @Nullable
        Object apply(Vector vector, int row) {
            return vector.isNull(row) ? null : transform.apply(IcebergTypes.boxed(type, vector, row));
        }

        private int resultOf(Vector vector, int row) {
            if (vector.isNull(row)) {
                return number(vector, row);
            }
            return vector instanceof LongVector longs ? resultOf(longs, row) : resultOf((BytesVector) vector, row);
        }

        private int resultOf(LongVector vector, int row) {
            long value = vector.get(row);
            if (value < 0 && grain > 1) {
                // Before 1970, Iceberg puts some instants at the very start of a period into the one before.
                return number(vector, row);
            }
            long quotient = grain == 1 ? value : value / grain;
            int slot = Long.hashCode(quotient) & (REMEMBERED - 1);
            if (seenResults[slot] == 0 || seenNumbers[slot] != quotient) {
                seenNumbers[slot] = quotient;
                seenResults[slot] = number(vector, row) + 1;
            }
            return seenResults[slot] - 1;
        }

        private int resultOf(BytesVector vector, int row) {
            int start = vector.start(row);
            int end = start + vector.length(row);
            int hash = 0;
            for (int at = Math.max(start, end - 16); at < end; at++) {
                hash = 31 * hash + vector.bytes()[at];
            }
            int slot = hash & (REMEMBERED - 1);
            var seen = seenBytes[slot];
            if (seen == null || !Arrays.equals(seen, 0, seen.length, vector.bytes(), start, end)) {
                seenBytes[slot] = vector.copy(row);
                seenResults[slot] = number(vector, row) + 1;
            }
            return seenResults[slot] - 1;
        }

        private int number(Vector vector, int row) {
            return results.computeIfAbsent(apply(vector, row), _ -> results.size());
        }
    }
}
