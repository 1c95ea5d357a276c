package io.tarn.cdc.rows;

import io.tarn.cdc.table.History;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import java.time.Instant;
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
import java.util.function.Consumer;

/** Gathers a job's changes into batches, and sends them to the writer in order. */
public final class Outbox {
    private static final int MOST_CHANGES = 2_000;

    /** Sees every change before it is sent. */
    public interface Watcher {
        void see(Change change);
    }

    private final LakeStream lake;
    private final Map<Integer, RowBuffer> buffers = new LinkedHashMap<>();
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
        }
        drain(change.table());
        queue(change);
    }

    /** Sends rows in the lake's form. */
    public void send(Target target, Projection projection, Batch rows, List<Op> ops) {
        drain(target.id());
        queueRows(target, projection, rows, ops);
    }

    public void sendHistory(Target target, Batch rows, List<Op> ops, Instant time, String position) {
        note(target, rows);
        var stamped = History.stamp(rows, ops, time, position, sequence + 1);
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
        dispatch();
    }

    RowBuffer buffer(Target target, Projection projection) {
        uncommitted = true;
        return buffers.computeIfAbsent(target.id(), _ -> new RowBuffer(target, projection, 0));
    }

    /** Counts what an event added to a buffer, and sends when enough has gathered. */
    void filled(RowBuffer buffer, int eventBytes) {
        heldBytes += eventBytes;
        if (buffer.rows.size() >= Batch.FULL_ROWS) {
            drain(buffer.target.id());
            dispatch();
            buffers.put(
                    buffer.target.id(),
                    new RowBuffer(buffer.target, buffer.projection, buffer.rows.size() + buffer.rows.size() / 8));
        } else if (heldBytes >= 2L * Batch.FULL_BYTES) {
            flush();
        }
    }

    void find(Lookup lookup, Consumer<Batch> rows) {
        drain(lookup.table());
        dispatch();
        lake.find(lookup, rows);
    }

    private void drain(int table) {
        var buffer = buffers.remove(table);
        if (buffer != null && buffer.rows.size() > 0) {
            queueRows(buffer.target, buffer.projection, buffer.projection.apply(buffer.rows.build()), buffer.ops);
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
        if (buffers.isEmpty()) {
            heldBytes = 0;
        }
    }
}
