package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.Moment;
import io.tarn.cdc.table.History;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gathers a job's changes into batches, and sends them to the writer in order. */
public final class Outbox {
    private static final int MOST_CHANGES = 2_000;
    private static final int FEW_ROWS = 512;

    /** Sees every change before it is sent. */
    public interface Watcher {
        void see(Change change);
    }

    private final LakeStream lake;
    private final Lookups lookups;

    /** Rows as the source has them. */
    private final Map<Integer, RowBuffer> buffers = new LinkedHashMap<>();

    /** Rows in the lake's form that came a few at a time. They precede those in the table's buffer. */
    private final Map<Integer, RowBuffer> gathered = new LinkedHashMap<>();

    private final Set<Integer> withUnmapped = ConcurrentHashMap.newKeySet();
    private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    private List<Change> unsent = new ArrayList<>();
    private long heldBytes;
    private long sequence;
    private boolean uncommitted;

    /** @param sequence the last one given to a change of a history */
    public Outbox(LakeStream lake, long sequence) {
        this.lake = lake;
        this.sequence = sequence;
        lookups = new Lookups(this, lake);
        lake.opened().tables().forEach((id, table) -> {
            if (table.hasUnmapped()) {
                withUnmapped.add(id);
            }
        });
    }

    public List<Watcher> watchers() {
        return watchers;
    }

    public long sequence() {
        return sequence;
    }

    public boolean hasUncommitted() {
        return uncommitted;
    }

    public boolean hasUnmapped(Target target) {
        return withUnmapped.contains(target.id());
    }

    /** Any thread may call this. */
    public void note(Target target, Batch batch) {
        if (batch.unmapped() != null) {
            noteUnmapped(target);
        }
    }

    public void noteUnmapped(Target target) {
        withUnmapped.add(target.id());
    }

    public void send(Change change) {
        if (change instanceof Change.Freeze || change instanceof Change.Remove) {
            buffers.remove(change.table());
            gathered.remove(change.table());
        }
        drain(change.table());
        lookups.forget(change.table());
        queue(change);
    }

    /** Sends rows in the lake's form. */
    public void send(Target target, Projection projection, Batch rows, List<Op> ops) {
        convert(target.id());
        gather(target, projection, rows, ops);
        if (heldBytes >= 4L * Batch.FULL_BYTES) {
            flush();
        }
    }

    public void sendHistory(Target target, Batch rows, List<Op> ops, Moment moment) {
        note(target, rows);
        var stamped = History.stamp(rows, ops, moment.time(), moment.place(), sequence + 1);
        sequence += rows.size();
        queue(new Change.Rows(target.id(), stamped, Collections.nCopies(rows.size(), Operation.INSERT)));
    }

    public void commit(Checkpoint checkpoint, Set<UUID> loads) {
        flush();
        lake.commit(checkpoint, loads);
        uncommitted = false;
    }

    public void flush() {
        List.copyOf(buffers.keySet()).forEach(this::drain);
        List.copyOf(gathered.keySet()).forEach(this::release);
        dispatch();
    }

    RowBuffer buffer(Target target, Projection projection) {
        uncommitted = true;
        return buffers.computeIfAbsent(
                target.id(),
                _ -> new RowBuffer(target, projection, projection.definition().fields(), 0));
    }

    /** Counts what an event added to a buffer, and sends when enough has gathered. */
    void filled(RowBuffer buffer, int eventBytes) {
        heldBytes += eventBytes;
        if (buffer.rows.size() >= Batch.FULL_ROWS) {
            flush(buffer.target.id());
            buffers.put(
                    buffer.target.id(),
                    new RowBuffer(
                            buffer.target,
                            buffer.projection,
                            buffer.projection.definition().fields(),
                            buffer.rows.size() + buffer.rows.size() / 8));
        } else if (heldBytes >= 2L * Batch.FULL_BYTES) {
            flush();
        }
    }

    Lookups lookups() {
        return lookups;
    }

    /** Gives the writer all of one table's changes. */
    void flush(int table) {
        drain(table);
        dispatch();
    }

    /** Puts the table's buffered rows in the lake's form, in which look-ups see them. */
    void convert(int table) {
        var buffer = buffers.remove(table);
        if (buffer != null && buffer.rows.size() > 0) {
            gather(buffer.target, buffer.projection, buffer.projection.apply(buffer.rows.build()), buffer.ops);
        }
    }

    private void drain(int table) {
        convert(table);
        release(table);
    }

    /** The writer's work for a batch of ten rows is much that for a full one. */
    private void gather(Target target, Projection projection, Batch rows, List<Op> ops) {
        lookups.follow(target.id(), rows, ops);
        if (rows.size() > FEW_ROWS || rows.byteSize() > Batch.FULL_BYTES / 4) {
            release(target.id());
            queueRows(target, projection, rows, ops);
            return;
        }
        var few = gathered.computeIfAbsent(
                target.id(), _ -> new RowBuffer(target, projection, projection.fields(), rows.size()));
        for (int row = 0; row < rows.size(); row++) {
            few.rows.appendRow(rows, row);
        }
        few.ops.addAll(ops);
        uncommitted = true;
        heldBytes += rows.byteSize();
        if (few.rows.size() >= Batch.FULL_ROWS || few.rows.byteSize() >= Batch.FULL_BYTES) {
            release(target.id());
        }
    }

    private void release(int table) {
        var few = gathered.remove(table);
        if (few != null) {
            queueRows(few.target, few.projection, few.rows.build(), few.ops);
        }
    }

    private void queueRows(Target target, Projection projection, Batch rows, List<Op> ops) {
        var write = projection.isKeyed() ? Operation.UPSERT : Operation.INSERT;
        var operations = new Operation[ops.size()];
        Arrays.setAll(operations, row -> ops.get(row) == Op.DELETE ? Operation.DELETE : write);
        note(target, rows);
        queue(new Change.Rows(target.id(), rows, Arrays.asList(operations)));
    }

    private void queue(Change change) {
        watchers.forEach(watcher -> watcher.see(change));
        unsent.add(change);
        uncommitted = true;
        heldBytes += change instanceof Change.Rows rows ? rows.batch().byteSize() : 0;
        if (unsent.size() >= MOST_CHANGES || heldBytes >= 4L * Batch.FULL_BYTES) {
            dispatch();
        }
    }

    private void dispatch() {
        if (!unsent.isEmpty()) {
            lake.apply(unsent);
            unsent = new ArrayList<>();
        }
        if (buffers.isEmpty() && gathered.isEmpty()) {
            heldBytes = 0;
        }
    }
}
