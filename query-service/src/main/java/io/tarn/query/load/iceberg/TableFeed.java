package io.tarn.query.load.iceberg;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.lake.DeletionVectors;
import io.tarn.query.lake.Holds;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Version;
import io.tarn.query.layer.ChangedRows;
import io.tarn.query.layer.History;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.load.feed.Delivery;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.feed.Position.InTable;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.sql.TimeTravel;
import io.tarn.query.syntax.Reference.AsOf;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** An Iceberg table: first all its rows at one snapshot, and then the rows that each stretch of commits removes and adds. */
public final class TableFeed implements Feed {
    private static final Duration LONGEST_HOLD = Duration.ofDays(7);
    private static final int UNPACKED_PER_STORED_BYTE = 8;

    private final LoadSpec spec;
    private final TableName name;
    private final Lake lake;
    private final ChangedRows changedRows;
    private final Holds holds;

    public TableFeed(LoadSpec spec, Lake lake, ChangedRows changedRows, Holds holds) {
        this.spec = spec;
        this.lake = lake;
        this.changedRows = changedRows;
        this.holds = holds;
        var address = spec.from().address();
        int dot = address.lastIndexOf('.');
        name = new TableName(spec.from().connection(), address.substring(0, dot), address.substring(dot + 1));
    }

    @Override
    public Position start(@Nullable Position saved) {
        if (saved != null) {
            return saved;
        }
        var nowhere = new InTable(null, null);
        if (spec.startFrom().equals(LoadSpec.NOW)) {
            return find().map(TableFeed::position).orElse(nowhere);
        }
        var time = spec.startTime().orElse(null);
        if (time == null) {
            return nowhere;
        }
        if (time.isAfter(Instant.now())) {
            throw new NotYet("it starts at %s.".formatted(time));
        }
        var table = current();
        boolean isYounger = table.snapshot() == null
                || table.metadata().snapshots().stream()
                        .anyMatch(first -> first.parentId() == null && first.timestampMillis() > time.toEpochMilli());
        return isYounger ? nowhere : position(at(table, new AsOf(true, spec.startFrom(), false)));
    }

    @Override
    public Backlog look(Position position) {
        var table = current();
        if (spec.pauseBetweenRuns().isPresent()) {
            DeletionVectors.refuseToFollow(table);
        }
        boolean follows =
                spec.pauseBetweenRuns().isPresent() || spec.startTime().isPresent();
        return new Backlog() {
            @Override
            public long size(Position position) {
                var at = (InTable) position;
                return at.tableId() == null ? 1 : follows ? commitsSince(at, table) : 0;
            }

            @Override
            public Optional<Delivery> next(Position position) {
                var at = (InTable) position;
                if (at.tableId() == null) {
                    return Optional.of(whole(first(table)));
                }
                return !follows || at.equals(position(table)) ? Optional.empty() : Optional.of(changes(at, table));
            }
        };
    }

    @Override
    public Optional<Rows> sample() {
        return Optional.of(rows(first(current())));
    }

    @Override
    public void reached(Position position) {
        var needed = Stream.ofNullable(((InTable) position).snapshot())
                .filter(_ -> spec.pauseBetweenRuns().isPresent())
                .toList();
        holds.add(needed, LONGEST_HOLD);
        holds.keepOnly(needed);
    }

    /** Takes every row out and puts it back, which tries again those that were bad and are still in the table. */
    public Rows again(Position position) {
        var version = reflected((InTable) position, current());
        return rows(version, lake.select(version), lake.select(version), bytes(version), Map.of());
    }

    private Optional<Version> find() {
        return Optional.ofNullable(lake.pin(Set.of(name)).get(name));
    }

    private Version current() {
        return find().orElseThrow(() -> new NotYet("there is no table %s yet.".formatted(name)));
    }

    private Version first(Version table) {
        var from = spec.from();
        if (from.asOf() != null) {
            return at(table, new AsOf(true, from.asOf(), false));
        }
        return from.snapshot() == null ? table : at(table, new AsOf(false, from.snapshot(), false));
    }

    private static Version at(Version table, AsOf asOf) {
        var found = TimeTravel.find(table, asOf, Map.of());
        if (!found.report().exact()) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "the snapshot that %s had at %s may have expired. The last one before that is %s, of %s: name that one, or a later time."
                            .formatted(
                                    table.name(),
                                    asOf.value(),
                                    found.report().snapshotId(),
                                    found.report().committedAt()));
        }
        return found.version();
    }

    private Delivery whole(Version version) {
        hold(version);
        return new Delivery(
                "%s at snapshot %s".formatted(name, position(version).snapshot()),
                rows(version),
                position(version),
                Map.of());
    }

    private Delivery changes(InTable position, Version table) {
        var reflected = reflected(position, table);
        if (reflected.snapshot() == null) {
            return whole(table);
        }
        var from = reflected;
        var to = table;
        try {
            var stretches =
                    new History(table, new Mark.Input(table.metadata().uuid(), position.snapshot())).stretches();
            if (stretches.isEmpty()) {
                return new Delivery("compaction", null, position(table), Map.of());
            }
            from = stretches.getFirst().from();
            to = stretches.getFirst().to();
            var step = changedRows.ofAnySize(from, to);
            var added = requireNonNullElse(step.added(), "SELECT * FROM (%s) LIMIT 0".formatted(lake.select(to)));
            return changes(
                    from,
                    to,
                    step.changed().findAny().isEmpty()
                            ? null
                            : rows(to, added, step.removed(), addedBytes(from, to), Map.of()));
        } catch (NeedsRebuild _) {
            var comparison = new Comparison(lake, from, to);
            return changes(
                    from, to, rows(to, comparison.added(), comparison.removed(), bytes(to), comparison.renamed()));
        }
    }

    private Delivery changes(Version from, Version to, @Nullable Rows rows) {
        hold(to);
        var description = "%s from snapshot %s to %s"
                .formatted(name, position(from).snapshot(), position(to).snapshot());
        return new Delivery(description, rows, position(to), Map.of());
    }

    private Version reflected(InTable position, Version table) {
        var snapshot = position.snapshot() == null ? null : table.metadata().snapshot(position.snapshot());
        boolean sameTable = table.metadata().uuid().equals(position.tableId());
        if (!sameTable || (snapshot == null && position.snapshot() != null)) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "%s, so what has changed since is unknown. Empty the target, delete the load and define it again."
                            .formatted(
                                    sameTable
                                            ? "the snapshot %d of %s, which the target reflects, has expired"
                                                    .formatted(position.snapshot(), name)
                                            : name + " was dropped and made again"));
        }
        return new Version(name, table.metadata(), snapshot);
    }

    private long commitsSince(InTable position, Version table) {
        var reflected = reflected(position, table).snapshot();
        return reflected == null
                ? table.metadata().snapshots().size()
                : table.metadata().snapshots().stream()
                        .filter(commit -> commit.timestampMillis() > reflected.timestampMillis()
                                && !DataOperations.REPLACE.equals(commit.operation()))
                        .count();
    }

    private void hold(Version version) {
        holds.add(
                Stream.ofNullable(version.snapshot()).map(Snapshot::snapshotId).toList(), LONGEST_HOLD);
    }

    private Rows rows(Version version) {
        return rows(version, lake.select(version), null, bytes(version), Map.of());
    }

    private Rows rows(
            Version version, String added, @Nullable String removed, long bytes, Map<String, String> renamed) {
        var options = new HashMap<>(Lake.options(List.of(version)));
        options.putAll(ChangedRows.OPTIONS);
        return new Rows.Query(
                name.toString(),
                added,
                removed,
                lake.select(version),
                options,
                bytes,
                List.copyOf(version.schema().identifierFieldNames()),
                renamed);
    }

    private long bytes(Version version) {
        return UNPACKED_PER_STORED_BYTE
                * lake.files(version).stream()
                        .mapToLong(ContentFile::fileSizeInBytes)
                        .sum();
    }

    private long addedBytes(Version from, Version to) {
        var old = lake.files(from).stream().map(ContentFile::location).collect(toSet());
        return UNPACKED_PER_STORED_BYTE
                * lake.files(to).stream()
                        .filter(file -> !old.contains(file.location()))
                        .mapToLong(ContentFile::fileSizeInBytes)
                        .sum();
    }

    private static InTable position(Version version) {
        return new InTable(
                version.metadata().uuid(),
                version.snapshot() == null ? null : version.snapshot().snapshotId());
    }
}
