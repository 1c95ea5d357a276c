package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.BinlogListener;
import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.rows.Backlog;
import io.tarn.cdc.rows.Standing;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.snapshot.Snapshot;
import io.tarn.cdc.snapshot.TableRead;
import io.tarn.cdc.table.History;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Staging;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.TableShape;
import io.tarn.common.stream.WriterEndpoints;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Tables that are read from the source beside the stream, and then join it in one commit. */
final class Load implements AutoCloseable {
    private final Workspace job;
    private final Map<Target, TableRead> reads = new LinkedHashMap<>();
    private final Snapshot snapshot;
    private final CompletableFuture<Nothing> done;

    /** @param targets all loading from the same position */
    Load(Workspace job, List<Target> targets, Function<SourceName, TableSize> sizes) {
        this.job = job;
        snapshot = job.newSnapshot();
        var keys = job.tables().foreignKeys();
        var atOnce = new LinkedHashMap<Set<SourceName>, List<TableRead>>();
        var chainsAtOnce = targets.stream()
                .filter(this::needsOneMoment)
                .map(target -> keys.chainOf(target.source()))
                .distinct()
                .toList();
        for (var target : targets) {
            var read = new TableRead(job.tables().projection(target), sizes.apply(target.source()), new Staged(target));
            reads.put(target, read);
            job.progress().reading(target, read);
            var group = !job.readsBinlog()
                    ? Set.<SourceName>of()
                    : needsOneMoment(target)
                            ? chainsAtOnce.stream()
                                    .filter(chain -> chain.contains(target.source()))
                                    .findFirst()
                                    .orElseThrow()
                            : null;
            if (!target.stored()
                    && target.isVisible()
                    && !job.tables().projection(target).isKeyed()) {
                job.journal()
                        .warn(
                                target.source(),
                                "It has no key, so it is read in one transaction that cannot be resumed. A primary key would mend that.");
            }
            if (group == null) {
                snapshot.addInRanges(read);
            } else {
                atOnce.computeIfAbsent(group, _ -> new ArrayList<>()).add(read);
            }
        }
        atOnce.forEach((chain, group) -> snapshot.addAtOnce(group, keys.ancestors(chain)));
        done = snapshot.start();
    }

    /** Its tables as they were when it began. */
    Set<Target> targets() {
        return reads.keySet();
    }

    /** Stops reading tables that the job has given up, and returns why others could not be read. */
    Map<Target, RuntimeException> check() {
        if (done.isCompletedExceptionally()) {
            done.join();
        }
        var failures = new HashMap<Target, RuntimeException>();
        reads.forEach((target, read) -> {
            var failure = read.failure();
            if (!isWanted(target)) {
                read.cancel();
            } else if (failure != null) {
                failures.put(target, failure);
            }
        });
        return failures;
    }

    boolean isRead() {
        return done.isDone();
    }

    /** The rows hold no change from after this mark. */
    long readBefore() {
        return reads.entrySet().stream()
                .filter(read -> isWanted(read.getKey()))
                .mapToLong(read -> read.getValue().readBefore())
                .max()
                .orElse(0);
    }

    /** Replays the binlog over the rows up to the stream's position, which must be past {@link #readBefore}, and publishes them. */
    void join(long streamMark) {
        var wanted = targets().stream().filter(this::isWanted).toList();
        wanted.forEach(target -> job.outbox()
                .send(new Change.Adopt(
                        target.id(), requireNonNull(target.staging()).id())));
        var from = wanted.stream()
                .findFirst()
                .map(Target::staging)
                .map(Staging::from)
                .orElse(null);
        if (from != null && from.mark() < streamMark) {
            replay(from, streamMark);
        }
        reads.forEach((target, read) -> {
            if (isWanted(target)) {
                job.lifecycle().publish(job.tables().find(target.id()).orElseThrow(), read.rows());
            }
        });
    }

    @Override
    public void close() {
        snapshot.close();
    }

    /** Replaying by key needs a key, and would repeat changes in a history. */
    private boolean needsOneMoment(Target target) {
        return target.exact()
                || job.selection().role() == Role.HISTORY
                || !job.tables().projection(target).isKeyed();
    }

    private boolean isWanted(Target target) {
        return job.tables()
                .find(target.id())
                .filter(now -> Objects.equals(now.staging(), target.staging()))
                .isPresent();
    }

    private void replay(Position from, long to) {
        var byLoad = new HashMap<UUID, TableRead>();
        reads.forEach(
                (target, read) -> byLoad.put(requireNonNull(target.staging()).id(), read));
        try (var reader = new BinlogReader(job.source(), from.withoutGtids())) {
            var backlog = new Backlog(job, reader, (target, mark) -> {
                var read = target.staging() == null
                        ? null
                        : byLoad.get(target.staging().id());
                if (read == null) {
                    return Standing.ELSEWHERE;
                }
                return mark > read.readBefore()
                        ? Standing.EXACT
                        : read.isExact() ? Standing.ELSEWHERE : Standing.BLURRED;
            });
            // The stream has seen these events already, and has given up the tables that anything but rows changed.
            reader.readTo(to, BinlogListener.ofRows(backlog::add));
            backlog.settle();
        } catch (TarnException e) {
            if (e.code() != ErrorCode.BINLOG_PURGED) {
                throw e;
            }
            job.journal()
                    .warn(
                            null,
                            "The binlog was purged during a load, which starts again. Raise binlog_expire_logs_seconds.");
            targets().stream()
                    .filter(this::isWanted)
                    .forEach(target -> job.lifecycle().reload(target, "the binlog was purged during its load", false));
        }
    }

    /** Sends one table's rows to the writer's staging area. */
    private final class Staged implements TableRead.Shared {
        private final Target target;
        private final TableShape shape;
        private final Staging staging;

        Staged(Target target) {
            this.target = target;
            shape = job.tables().projection(target).shape();
            staging = requireNonNull(target.staging());
        }

        @Override
        public List<String> open() {
            return job.lake().stage(staging.id(), target.id(), target.name(), shape);
        }

        @Override
        public WriterEndpoints.ChunkPlace placeOf(int chunk) {
            return job.lake().placeOf(staging.id(), chunk);
        }

        @Override
        public void noteWrittenElsewhere(long rows, boolean unmapped) {
            job.progress().countSnapshotRows(Math.toIntExact(rows));
            if (unmapped) {
                job.outbox().noteUnmapped(target);
            }
        }

        @Override
        public TableRead.Chunk chunk(int number) {
            var chunk = job.lake().chunk(staging.id(), number);
            return new TableRead.Chunk() {
                @Override
                public void write(Batch rows) {
                    job.outbox().note(target, rows);
                    job.progress().countSnapshotRows(rows.size());
                    chunk.write(
                            target.role() != Role.HISTORY
                                    ? rows
                                    : History.stamp(
                                            rows,
                                            Collections.nCopies(rows.size(), Op.SNAPSHOT),
                                            Instant.now(),
                                            requireNonNull(staging.from())
                                                    .withoutGtids()
                                                    .toString(),
                                            0));
                }

                @Override
                public void end(String marker) {
                    chunk.end(marker);
                }
            };
        }
    }
}
