package io.tarn.cdc.snapshot;

import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.binlog.Visibility;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.snapshot.TableRead.Marker;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.source.Wire;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads tables on threads of its own: in parallel key ranges where it can, in one transaction where it must. */
public final class Snapshot implements AutoCloseable {
    private static final int MOST_TRIES = 500;

    /** A source of queries that several threads can draw from. */
    private interface Work {
        @Nullable
        Consumer<Wire> next();
    }

    private interface Loop {
        void run() throws InterruptedException;
    }

    private final Source source;
    private final String instance;
    private final RangeReaders elsewhere;
    private final AtomicInteger running = new AtomicInteger();
    private final Throttle throttle;
    private final boolean hasBinlog;
    private final Queue<Work> pending = new ConcurrentLinkedQueue<>();
    private final Set<Wire> wires = ConcurrentHashMap.newKeySet();
    private final List<TableRead> reads = new ArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Nothing> done = new CompletableFuture<>();

    public Snapshot(Source source, Bus bus, Throttle throttle, boolean hasBinlog) {
        instance = bus.instance();
        elsewhere = new RangeReaders(source, bus, throttle, hasBinlog);
        this.source = source;
        this.throttle = throttle;
        this.hasBinlog = hasBinlog;
    }

    /** Each range is read at a moment of its own, with no lock and no long transaction. */
    public void addInRanges(TableRead read) {
        reads.add(read);
        var plan = new RangePlan(source, read);
        pending.add(() -> {
            var range = plan.next();
            return range == null ? null : wire -> guard(List.of(read), wire, () -> readRange(wire, read, range));
        });
        if (throttle.allowsOtherInstances()) {
            elsewhere.offer(plan);
        }
    }

    /**
     * The tables are read in one transaction, at a known place in the binlog if there is one.
     *
     * @param parents tables whose changes can reach these through foreign keys
     */
    public void addAtOnce(List<TableRead> group, Set<SourceName> parents) {
        reads.addAll(group);
        var taken = new AtomicBoolean();
        pending.add(() ->
                taken.getAndSet(true) ? null : wire -> guard(group, wire, () -> readAtOnce(wire, group, parents)));
    }

    /** Completes when every table is read, cancelled or has failed. */
    public CompletableFuture<Nothing> start() {
        running.incrementAndGet();
        spawn(this::work);
        endOne();
        return done;
    }

    @Override
    public void close() {
        reads.forEach(TableRead::cancel);
        threads.forEach(Thread::interrupt);
        wires.forEach(Wire::close);
    }

    private void spawn(Loop loop) {
        for (int index = 0; index < throttle.threads(); index++) {
            running.incrementAndGet();
            threads.add(Thread.ofPlatform().daemon().name("snapshot").start(() -> {
                try {
                    loop.run();
                } catch (Throwable failure) {
                    done.completeExceptionally(failure);
                } finally {
                    endOne();
                }
            }));
        }
    }

    private void endOne() {
        if (running.decrementAndGet() == 0) {
            done.complete(Nothing.NOTHING);
        }
    }

    private void work() throws InterruptedException {
        Wire wire = null;
        try {
            for (var work = pending.peek(); work != null; work = pending.peek()) {
                var query = work.next();
                if (query == null) {
                    pending.remove(work);
                    continue;
                }
                if (wire == null || !wires.contains(wire)) {
                    wire = RowReader.connect(source);
                    wires.add(wire);
                }
                elsewhere.newReaders().forEach(reader -> spawn(() -> elsewhere.keepBusy(reader)));
                var open = wire;
                throttle.takeTurn(instance, () -> query.accept(open));
            }
        } finally {
            if (wire != null) {
                wire.close();
            }
        }
    }

    private void readRange(Wire wire, TableRead read, RangePlan.Piece range) {
        var chunk = read.destination.chunk(range.number());
        long rows = copy(wire, read, range.condition(), chunk, () -> {});
        end(
                read,
                chunk,
                new Marker(range.upTo(), rows, hasBinlog ? Position.head(source).mark() : 0, false));
    }

    private void readAtOnce(Wire wire, List<TableRead> group, Set<SourceName> parents) {
        var unread = group.stream()
                .filter(read -> !read.isCancelled() && read.resume().isEmpty())
                .toList();
        if (unread.isEmpty()) {
            return;
        }
        if (hasBinlog && !unread.getFirst().projection.definition().hasTransactions()) {
            unread.forEach(this::readWithoutTransaction);
            return;
        }
        long mark = 0;
        if (hasBinlog) {
            mark = ExactSnapshot.begin(
                    source,
                    wire,
                    unread.stream()
                            .map(read -> read.projection.definition().name())
                            .collect(toSet()),
                    parents,
                    unread.stream().mapToLong(read -> read.size.rows()).sum());
        } else {
            ExactSnapshot.beginAnywhere(wire);
        }
        for (var read : unread) {
            var chunk = read.destination.chunk(0);
            end(read, chunk, new Marker(List.of(), copy(wire, read, "TRUE", chunk, () -> {}), mark, true));
        }
        wire.execute("COMMIT");
    }

    /** Such an engine ignores snapshots, but one SELECT sees the table as it was when the SELECT began. */
    private void readWithoutTransaction(TableRead read) {
        var table = read.projection.definition().name();
        var chunk = read.destination.chunk(0);
        for (int tries = 0; tries < MOST_TRIES && !read.isCancelled(); tries++) {
            try (var wire = RowReader.connect(source)) {
                var before = Position.head(source);
                Visibility.await(source, before);
                long rows = copy(wire, read, "TRUE", chunk, () -> {
                    if (ExactSnapshot.isTouchedSince(source, before, table::equals)) {
                        throw new ConcurrentModificationException();
                    }
                });
                end(read, chunk, new Marker(List.of(), rows, before.mark(), true));
                return;
            } catch (ConcurrentModificationException _) {
                // No row was passed on yet.
            }
        }
        throw new TarnException(
                ErrorCode.SOURCE_ERROR,
                "table %s has no transactions and is written without a pause, so it cannot be read at a known position. Convert it to InnoDB."
                        .formatted(table));
    }

    /** @param begun runs when the server has begun to answer, before the first row is passed on */
    private long copy(Wire wire, TableRead read, String condition, TableRead.Chunk chunk, Runnable begun) {
        var rows = new AtomicLong();
        RowReader.read(wire, read.projection, condition, source.characterSets(), throttle.batchRows(), begun, batch -> {
            if (read.isCancelled()) {
                throw new CancellationException();
            }
            chunk.write(batch);
            rows.addAndGet(batch.size());
            read.count(batch.size());
            throttle.count(batch.size());
        });
        return rows.get();
    }

    private static void end(TableRead read, TableRead.Chunk chunk, Marker marker) {
        chunk.end(Json.write(marker));
        read.ended(marker);
    }

    /** A query that ends early leaves its connection in mid-result. */
    private void guard(List<TableRead> group, Wire wire, Runnable query) {
        try {
            query.run();
        } catch (RuntimeException e) {
            group.forEach(read -> read.fail(e));
            wires.remove(wire);
            wire.close();
        }
    }
}
