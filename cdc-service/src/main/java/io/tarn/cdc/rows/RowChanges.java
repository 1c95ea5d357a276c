package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.stream.Lookup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Turns the rows of one event into changes to one lake table. */
final class RowChanges {
    private final Outbox outbox;
    private final Target target;
    private final Projection projection;
    private final int columns;
    private final int[] identity;
    private final int[] kept;

    RowChanges(Outbox outbox, Target target, Projection projection) {
        this.outbox = outbox;
        this.target = target;
        this.projection = projection;
        columns = projection.definition().columns().size();
        identity = projection.identity().stream()
                .mapToInt(projection.definition()::indexOf)
                .toArray();
        kept = IntStream.range(0, projection.fields().size())
                .map(projection::sourceColumn)
                .toArray();
    }

    /** Returns how many rows the event changed. */
    int apply(RowsEvent event, LoggedRows rows, Standing standing, Supplier<String> position) {
        boolean history = target.role() == Role.HISTORY;
        if (event.kind() != RowsEvent.Kind.INSERT && !hasAll(event.before(), history ? kept : identity)) {
            throw partial();
        }
        boolean partialUpdate = event.kind() == RowsEvent.Kind.UPDATE && !hasAll(event.before(), kept);
        if (partialUpdate && standing != Standing.EXACT) {
            throw partial();
        }
        var buffer = history ? new RowBuffer(target, projection, 0) : outbox.buffer(target, projection);
        int count = 0;
        for (rows.start(event); rows.next(event); count++) {
            if (partialUpdate) {
                completeUpdate(rows);
            } else {
                append(event.kind(), rows, buffer);
            }
        }
        if (history) {
            outbox.sendHistory(
                    target,
                    projection.apply(buffer.rows.build()),
                    buffer.ops,
                    Instant.ofEpochSecond(event.seconds()),
                    position.get());
        } else if (!partialUpdate) {
            outbox.filled(buffer, event.byteSize());
        }
        return count;
    }

    private void append(RowsEvent.Kind kind, LoggedRows rows, RowBuffer buffer) {
        if (kind == RowsEvent.Kind.DELETE || (kind == RowsEvent.Kind.UPDATE && leavesOldRow(rows))) {
            for (int column = 0; column < columns; column++) {
                rows.appendBefore(column, buffer.rows, column);
            }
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
        var images = new BatchBuilder(projection.definition().fields(), 2);
        for (int column = 0; column < columns; column++) {
            rows.appendBefore(column, images, column);
        }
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
        var names = projection.identity();
        var key = new BatchBuilder(
                names.stream()
                        .map(name -> projection.fields().get(projection.names().indexOf(name)))
                        .toList(),
                1);
        for (int column = 0; column < names.size(); column++) {
            key.appendFrom(column, logged, projection.names().indexOf(names.get(column)), names.get(column), 0);
        }
        key.endRow();
        var found = new ArrayList<Batch>();
        var match = names.stream().map(name -> new Lookup.Column(name, null)).toList();
        outbox.find(new Lookup(target.id(), match, key.build(), projection.names()), found::add);
        return found.stream().findFirst().orElseThrow(RowChanges::partial);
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
