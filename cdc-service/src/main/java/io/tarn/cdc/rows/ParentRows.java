package io.tarn.cdc.rows;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.RowHasher;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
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
        Set<String> changed) {
    List<Field> fieldsNamed(List<String> names) {
        return names.stream().map(name -> fields.get(indexOf(name))).toList();
    }

    /** The rows whose children are affected: those with no NULL in the columns, and for an update a change in them. */
    int[] affected(List<String> names) {
        return IntStream.range(0, before.size())
                .filter(row -> names.stream()
                        .noneMatch(name -> before.column(indexOf(name)).isNull(row)
                                && !before.unmappedValues(row).containsKey(name)))
                .filter(row -> differs(names, row))
                .toArray();
    }

    /** By its bytes, as InnoDB decides it. A deleted row differs in every column. */
    boolean differs(List<String> names, int row) {
        if (after == null) {
            return true;
        }
        var hasher = new RowHasher(fields, names);
        return !hasher.hash(before, row).equals(hasher.hash(after, row));
    }

    Batch select(Batch image, List<String> names, int... rows) {
        var out = new BatchBuilder(fieldsNamed(names), rows.length);
        for (int row : rows) {
            for (int column = 0; column < names.size(); column++) {
                out.appendFrom(column, image, indexOf(names.get(column)), names.get(column), row);
            }
            out.endRow();
        }
        return out.build();
    }

    private int indexOf(String name) {
        return IntStream.range(0, fields.size())
                .filter(index -> fields.get(index).name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
