package io.tarn.query.layer;

import io.tarn.query.lake.Version;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/** What a table's metadata says of the time between the snapshot that a layer reflects and a later one. */
public record History(Version now, Mark.Input reflected) {
    /** Below this, reading a compaction's rows as changes that cancel costs less than stepping around it. */
    private static final long LARGE_COMPACTION_ROWS = Long.getLong("tarn.layer.largeCompactionRows", 20_000);

    public record Stretch(Version from, Version to) {}

    boolean hasSameRows() {
        return isSameTable()
                && commits()
                        .filter(commits -> commits.stream().allMatch(this::isCompaction))
                        .isPresent();
    }

    /** When the first change that the layer lacks was committed, if that is known. */
    Optional<Instant> firstChange() {
        return firstChangedCommit().map(commit -> Instant.ofEpochMilli(commit.timestampMillis()));
    }

    Optional<Snapshot> firstChangedCommit() {
        return commits().orElse(List.of()).stream()
                .filter(commit -> !isCompaction(commit))
                .findFirst();
    }

    /** The commit that made the rows that the layer reflects, as far as it is kept. */
    Optional<Snapshot> lastReflectedChange() {
        var commit = reflected.snapshot() == null ? null : now.metadata().snapshot(reflected.snapshot());
        while (commit != null && isCompaction(commit)) {
            commit = now.metadata().snapshot(commit.parentId());
        }
        return Optional.ofNullable(commit);
    }

    /** The stretches in which rows changed, oldest first. */
    public List<Stretch> stretches() {
        if (hasSameRows()) {
            return List.of();
        }
        if (!isSameTable()) {
            throw new NeedsRebuild("%s is a new table".formatted(now.name()));
        }
        var start = reflected.snapshot() == null ? null : now.metadata().snapshot(reflected.snapshot());
        if (start == null || now.snapshot() == null) {
            throw new NeedsRebuild("%s does not have the snapshot that the layer reflects".formatted(now.name()));
        }
        var stretches = new ArrayList<Stretch>();
        var from = start;
        var to = start;
        for (Snapshot commit : commits().orElse(List.of())) {
            if (isLargeCompaction(commit)) {
                stretches.add(stretch(from, to));
                from = commit;
            }
            to = commit;
        }
        stretches.add(stretch(from, now.snapshot()));
        stretches.removeIf(stretch -> stretch.from().equals(stretch.to()));
        return stretches;
    }

    private Stretch stretch(Snapshot from, Snapshot to) {
        if (!now.at(from).schema().sameSchema(now.schema())
                || !now.at(to).schema().sameSchema(now.schema())) {
            throw new NeedsRebuild("the columns of %s changed".formatted(now.name()));
        }
        return new Stretch(now.at(from), now.at(to));
    }

    private boolean isSameTable() {
        return reflected.identity().equals(now.metadata().uuid());
    }

    /** Those after the reflected one, oldest first. Empty if some have expired. */
    private Optional<List<Snapshot>> commits() {
        var commits = new ArrayList<Snapshot>();
        Long id = now.snapshot() == null ? null : now.snapshot().snapshotId();
        while (!Objects.equals(id, reflected.snapshot())) {
            var commit = id == null ? null : now.metadata().snapshot(id);
            if (commit == null) {
                return Optional.empty();
            }
            commits.add(commit);
            id = commit.parentId();
        }
        return Optional.of(commits.reversed());
    }

    private boolean isCompaction(Snapshot commit) {
        var parent = commit.parentId() == null ? null : now.metadata().snapshot(commit.parentId());
        // A snapshot that only carries a new schema may call itself anything.
        return DataOperations.REPLACE.equals(commit.operation())
                && parent != null
                && Objects.equals(parent.schemaId(), commit.schemaId());
    }

    private boolean isLargeCompaction(Snapshot commit) {
        return isCompaction(commit)
                && Long.parseLong(commit.summary().getOrDefault(SnapshotSummary.DELETED_RECORDS_PROP, "0"))
                        >= LARGE_COMPACTION_ROWS;
    }
}
