package io.tarn.cdc.rows;

import io.tarn.cdc.table.Projection;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.Vector;
import io.tarn.common.stream.Lookup;
import java.util.ArrayList;
import java.util.List;

/**
 * A kind of look-up in one lake table, short of the values to look for.
 *
 * @param wanted must include the matched columns and the table's identity
 * @param deletes whether the rows are found in order to delete them
 */
record Search(int table, Projection projection, List<Lookup.Column> match, List<String> wanted, boolean deletes) {
    /** The columns of the values to look for. */
    List<Field> matchedFields() {
        return match.stream()
                .map(column -> projection.fields().get(projection.names().indexOf(column.name())))
                .toList();
    }

    Lookup lookup(Batch values) {
        return new Lookup(table, match, values, wanted);
    }

    /** Gives a page of the answer all of the table's columns, with null in those that were not wanted. */
    Batch widen(Batch found) {
        var columns = new ArrayList<Vector>();
        for (var field : projection.fields()) {
            int index = wanted.indexOf(field.name());
            columns.add(index < 0 ? field.type().nulls(found.size()) : found.column(index));
        }
        return new Batch(columns, found.unmapped());
    }
}
