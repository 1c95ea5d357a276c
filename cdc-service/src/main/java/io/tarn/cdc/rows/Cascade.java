package io.tarn.cdc.rows;

import io.tarn.cdc.table.ForeignKeys.Link;
import io.tarn.cdc.table.Projection;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One foreign key's action on the children of some rows.
 *
 * @param sought the values that the children have in the referring columns
 * @param changed those of these columns that get another value; none if the children are deleted
 * @param replacement the one row that holds the new values; null to set NULL
 */
record Cascade(
        Link link,
        Children children,
        Batch sought,
        List<String> changed,
        @Nullable Batch replacement) {
    Search search() {
        return children.search(changed.isEmpty());
    }

    /** What becomes of children, which are parents in their turn. */
    ParentRows applyTo(Batch rows) {
        var projection = search().projection();
        var after = changed.isEmpty() ? null : updated(projection, rows);
        return new ParentRows(projection.fields(), projection::isPlain, rows, after, changed);
    }

    private Batch updated(Projection projection, Batch rows) {
        var out = new BatchBuilder(projection.fields(), rows.size());
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < projection.names().size(); column++) {
                var name = projection.names().get(column);
                if (!changed.contains(name)) {
                    out.appendFrom(column, rows, column, name, row);
                } else if (replacement == null) {
                    out.column(column).appendNull();
                } else {
                    out.appendFrom(column, replacement, link.key().columns().indexOf(name), name, 0);
                }
            }
            out.endRow();
        }
        return out.build();
    }
}
