package io.tarn.cdc.capture;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.snapshot.TableRead;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Selection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.job.JobStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What a job's sessions have got done, for any thread to read. */
public final class Progress {
    private final Map<Integer, LongAdder> changes = new ConcurrentHashMap<>();
    private final Map<Integer, TableRead> reads = new ConcurrentHashMap<>();
    private final LongAdder snapshotRows = new LongAdder();
    private final AtomicLong commits = new AtomicLong();
    private volatile List<Target> targets = List.of();
    private volatile @Nullable Position position;
    private volatile @Nullable Instant freshAt;
    private volatile @Nullable Instant committedAt;
    private volatile @Nullable Instant syncedAt;
    private volatile @Nullable Instant lastSyncAt;
    private volatile @Nullable Long binlogRetentionSeconds;
    private volatile Instant settledAt = Instant.EPOCH;

    public void show(Bookmark bookmark, Tables tables) {
        targets = tables.all();
        position = bookmark.position();
        freshAt = bookmark.freshAt();
        if (syncedAt == null) {
            syncedAt = freshAt;
        }
    }

    public JobStatus status(
            JobStatus.State state, @Nullable String error, Selection selection, JobStatus.Atomicity atomicity) {
        var tables = new TreeMap<String, JobStatus.Table>();
        // A table that has taken a dropped one's name comes later, and replaces it.
        targets.stream()
                .filter(target -> target.isVisible() && target.phase() != Phase.LEFT)
                .sorted(Comparator.comparing(target -> target.phase().isActive()))
                .forEach(target -> tables.put(selection.label(target.source()), status(target)));
        boolean loading = tables.values().stream().anyMatch(table -> table.state() == JobStatus.TableState.LOADING);
        return new JobStatus(
                state == JobStatus.State.STREAMING && loading ? JobStatus.State.SNAPSHOTTING : state,
                error,
                Objects.toString(position, null),
                committedAt,
                lastSyncAt,
                lagSeconds(),
                binlogRetentionSeconds,
                atomicity,
                tables);
    }

    public void noteRetention(Source source) {
        long seconds = source.server().binlogRetentionSeconds();
        binlogRetentionSeconds = seconds == 0 ? null : seconds;
    }

    private @Nullable Double lagSeconds() {
        var fresh = freshAt;
        return fresh == null
                ? null
                : Math.max(0, Duration.between(fresh, Instant.now()).toMillis()) / 1e3;
    }

    /** When the lake last equalled the source. */
    public @Nullable Instant syncedAt() {
        return syncedAt;
    }

    public boolean hasPosition() {
        return position != null;
    }

    public long changes() {
        return changes.values().stream().mapToLong(LongAdder::sum).sum();
    }

    public long snapshotRows() {
        return snapshotRows.sum();
    }

    public long commits() {
        return commits.get();
    }

    void committed(Bookmark bookmark, Tables tables) {
        show(bookmark, tables);
        committedAt = Instant.now();
        commits.incrementAndGet();
    }

    /** When a commit last found no table waiting for a load. */
    public Instant settledAt() {
        return settledAt;
    }

    void settled() {
        settledAt = Instant.now();
    }

    void synced() {
        settled();
        syncedAt = Instant.now();
        lastSyncAt = syncedAt;
    }

    void freshAt(Instant time) {
        freshAt = time;
    }

    void countChanges(Target target, int rows) {
        changes.computeIfAbsent(target.id(), _ -> new LongAdder()).add(rows);
    }

    void countSnapshotRows(int rows) {
        snapshotRows.add(rows);
    }

    void reading(Target target, TableRead read) {
        reads.put(target.id(), read);
    }

    private JobStatus.Table status(Target target) {
        var read = target.phase() == Phase.LOADING ? reads.get(target.id()) : null;
        var changed = changes.get(target.id());
        var state = switch (target.phase()) {
            case WAITING, LOADING -> JobStatus.TableState.LOADING;
            case CURRENT -> JobStatus.TableState.CURRENT;
            case DROPPED, LEFT -> JobStatus.TableState.DROPPED;
        };
        return new JobStatus.Table(
                target.name().namespace(),
                target.name().table(),
                state,
                target.reloads(),
                read == null ? target.snapshotRows() : read.rows(),
                read == null ? null : read.estimatedRows(),
                changed == null ? 0 : changed.sum(),
                target.reason());
    }
}
