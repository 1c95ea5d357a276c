package io.tarn.cdc.rows;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a table that were deleted or updated, as far as its children need to know them.
 *
 * @param fields the columns of the batches
 * @param known those that hold the source's own values
 * @param after null for deleted rows
 * @param changed the columns that an update may have changed
 */
record ParentRows(
        List<Field> fields,
        Predicate<String> known,
        Batch before,
        @Nullable Batch after,
        List<String> changed) {
    boolean areDeleted() {
        return after == null;
    }

    boolean knowsAll(List<String> names) {
        for (var name : names) {
            if (!known.test(name)) {
                return false;
            }
        }
        return true;
    }

    /** The rows whose children are affected: those with no NULL in the columns, and for an update a change in them. */
    int[] affected(List<String> names) {
        var rows = new int[before.size()];
        int count = 0;
        for (int row = 0; row < rows.length; row++) {
            boolean hasNull = false;
            boolean differs = false;
            for (var name : names) {
                hasNull |= before.column(indexOf(name)).isNull(row)
                        && !before.unmappedValues(row).containsKey(name);
                differs |= differs(name, row);
            }
            if (differs && !hasNull) {
                rows[count++] = row;
            }
        }
        return Arrays.copyOf(rows, count);
    }

    /** By its bytes, as InnoDB decides it. A deleted row differs in every column. */
    boolean differs(String name, int row) {
        if (after == null) {
            return true;
        }
        var old = before.column(indexOf(name));
        var fresh = after.column(indexOf(name));
        if (old.isNull(row) || fresh.isNull(row)) {
            return old.isNull(row) != fresh.isNull(row)
                    || !Objects.equals(
                            before.unmappedValues(row).get(name),
                            after.unmappedValues(row).get(name));
        }
        return old instanceof LongVector longs
                ? longs.get(row) != ((LongVector) fresh).get(row)
                : !Arrays.equals(((BytesVector) old).copy(row), ((BytesVector) fresh).copy(row));
    }

    int indexOf(String name) {
        int index = 0;
        while (!fields.get(index).name().equals(name)) {
            index++;
        }
        return index;
    }
}
