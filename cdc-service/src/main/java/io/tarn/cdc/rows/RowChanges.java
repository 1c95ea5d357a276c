package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.Moment;
import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Field;
import io.tarn.common.stream.Lookup;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Turns the rows of one event into changes to one lake table. */
final class RowChanges {
    private final Outbox outbox;
    private final Target target;
    private final Projection projection;
    private final List<Field> sourceFields;
    private final int columns;
    private final int[] identity;
    private final int[] kept;
    private final Search byIdentity;

    RowChanges(Outbox outbox, Target target, Projection projection) {
        this.outbox = outbox;
        this.target = target;
        this.projection = projection;
        sourceFields = projection.definition().fields();
        columns = sourceFields.size();
        identity = projection.identity().stream()
                .mapToInt(projection.definition()::indexOf)
                .toArray();
        kept = IntStream.range(0, projection.fields().size())
                .map(projection::sourceColumn)
                .toArray();
        var match = projection.identity().stream()
                .map(name -> new Lookup.Column(name, null))
                .toList();
        byIdentity = new Search(target.id(), projection, match, projection.names(), false);
    }

    /** Tells which old rows an update will need. */
    void foresee(RowsEvent update, LoggedRows rows, Foresight foresight) {
        if (target.role() != Role.HISTORY && hasAll(update.before(), identity) && !hasAll(update.before(), kept)) {
            var images = new BatchBuilder(sourceFields, 1);
            for (rows.start(update); rows.next(update); ) {
                appendBefore(rows, images);
                images.endRow();
            }
            foresight.expect(byIdentity, keysOf(projection.apply(images.build()), images.size()));
        }
    }

    /** Returns how many rows the event changed. */
    int apply(RowsEvent event, LoggedRows rows, Standing standing, Moment moment) {
        boolean history = target.role() == Role.HISTORY;
        if (event.kind() != RowsEvent.Kind.INSERT && !hasAll(event.before(), history ? kept : identity)) {
            throw partial();
        }
        boolean partialUpdate = event.kind() == RowsEvent.Kind.UPDATE && !hasAll(event.before(), kept);
        if (partialUpdate && standing != Standing.EXACT) {
            throw partial();
        }
        var buffer = history ? new RowBuffer(target, projection, sourceFields, 0) : outbox.buffer(target, projection);
        int count = 0;
        for (rows.start(event); rows.next(event); count++) {
            if (partialUpdate) {
                completeUpdate(rows);
            } else {
                append(event.kind(), rows, buffer);
            }
        }
        if (history) {
            outbox.sendHistory(target, projection.apply(buffer.rows.build()), buffer.ops, moment);
        } else if (!partialUpdate) {
            outbox.filled(buffer, event.byteSize());
        }
        return count;
    }

    private void append(RowsEvent.Kind kind, LoggedRows rows, RowBuffer buffer) {
        if (kind == RowsEvent.Kind.DELETE || (kind == RowsEvent.Kind.UPDATE && leavesOldRow(rows))) {
            appendBefore(rows, buffer.rows);
            buffer.endRow(Op.DELETE);
        }
        if (kind == RowsEvent.Kind.INSERT) {
            for (int column = 0; column < columns; column++) {
                rows.appendInserted(column, buffer.rows);
            }
            buffer.endRow(Op.INSERT);
        } else if (kind == RowsEvent.Kind.UPDATE) {
            for (int column = 0; column < columns; column++) {
                rows.appendUpdated(column, buffer.rows, column);
            }
            buffer.endRow(Op.UPDATE);
        }
    }

    private void appendBefore(LoggedRows rows, BatchBuilder out) {
        for (int column = 0; column < columns; column++) {
            rows.appendBefore(column, out, column);
        }
    }

    /** Whether writing the new row would not replace the old one. */
    private boolean leavesOldRow(LoggedRows rows) {
        if (!projection.isKeyed()) {
            return true;
        }
        for (int column : identity) {
            if (rows.changes(column)) {
                return true;
            }
        }
        return false;
    }

    /** Takes the columns that the event leaves out from the row in the lake. */
    private void completeUpdate(LoggedRows rows) {
        var images = new BatchBuilder(sourceFields, 2);
        appendBefore(rows, images);
        images.endRow();
        for (int column = 0; column < columns; column++) {
            rows.appendUpdated(column, images, column);
        }
        images.endRow();
        var logged = projection.apply(images.build());
        var old = oldRow(logged);
        var out = new BatchBuilder(projection.fields(), 2);
        out.appendRow(old, 0);
        for (int column = 0; column < kept.length; column++) {
            var name = projection.names().get(column);
            if (rows.knowsAfter(kept[column])) {
                out.appendFrom(column, logged, column, name, 1);
            } else if (!rows.isDiff(kept[column])) {
                out.appendFrom(column, old, column, name, 0);
            } else if (projection.isPlain(name)) {
                rows.appendPatched(kept[column], ((BytesVector) old.column(column)).text(0), out, column);
            } else {
                throw partial();
            }
        }
        out.endRow();
        outbox.send(target, projection, out.build(), List.of(Op.DELETE, Op.UPDATE));
    }

    private Batch oldRow(Batch logged) {
        var found = new ArrayList<Batch>();
        outbox.lookups().find(byIdentity, keysOf(logged, 1), found::add);
        return found.stream().findFirst().orElseThrow(RowChanges::partial);
    }

    /** Of the first rows of a batch in the lake's form. */
    private Batch keysOf(Batch rows, int count) {
        var fields = byIdentity.matchedFields();
        var keys = new BatchBuilder(fields, count);
        for (int row = 0; row < count; row++) {
            for (int column = 0; column < fields.size(); column++) {
                var name = fields.get(column).name();
                keys.appendFrom(column, rows, projection.names().indexOf(name), name, row);
            }
            keys.endRow();
        }
        return keys.build();
    }

    private static boolean hasAll(BitSet logged, int[] wanted) {
        for (int column : wanted) {
            if (!logged.get(column)) {
                return false;
            }
        }
        return true;
    }

    private static NotReplayable partial() {
        return new NotReplayable(
                "a change was logged with only some of its columns, under a binlog_row_image other than FULL");
    }
}
