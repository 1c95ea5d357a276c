package io.tarn.writer.maintenance;

import io.tarn.writer.commit.Stamp;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Which snapshots time travel keeps: all of the last minutes, then ever fewer. */
final class Thinning {
    /** Kept whatever the retention, so that a query can finish on the snapshot it began with. */
    private static final Duration ALL_KEPT = Duration.ofMinutes(2);

    /** From each age on, one snapshot for each step of the clock. A step is a multiple of the one before. */
    private static final NavigableMap<Duration, Duration> STEPS = new TreeMap<>(Map.of(
            ALL_KEPT,
            Duration.ofMinutes(1),
            Duration.ofMinutes(10),
            Duration.ofMinutes(10),
            Duration.ofHours(1),
            Duration.ofHours(1),
            Duration.ofDays(1),
            Duration.ofHours(6),
            Duration.ofDays(7),
            Duration.ofDays(1),
            Duration.ofDays(60),
            Duration.ofDays(7)));

    private Thinning() {}

    /** @param behindSince the commits as of which some table of the stream waits for a load */
    static List<Snapshot> unneeded(TableMetadata table, Set<Long> behindSince, Instant now) {
        var retention = Duration.ofMillis(
                table.propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT));
        var snapshots = inOrder(table);
        var needed = table.refs().values().stream()
                .map(SnapshotRef::snapshotId)
                .collect(Collectors.toCollection(HashSet::new));
        for (long commit : behindSince) {
            snapshots.reversed().stream()
                    .filter(snapshot -> Stamp.numberOf(snapshot)
                            .filter(number -> number <= commit)
                            .isPresent())
                    .findFirst()
                    .ifPresent(snapshot -> needed.add(snapshot.snapshotId()));
        }
        return IntStream.range(0, snapshots.size() - 1)
                .filter(index -> !isOnSchedule(snapshots.get(index), snapshots.get(index + 1), retention, now))
                .mapToObj(snapshots::get)
                .filter(snapshot -> !needed.contains(snapshot.snapshotId()))
                .toList();
    }

    static List<Snapshot> inOrder(TableMetadata table) {
        return table.snapshots().stream()
                .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
                .toList();
    }

    /** Whether it was the table's state when the clock struck one of its age's steps. */
    private static boolean isOnSchedule(Snapshot snapshot, Snapshot successor, Duration retention, Instant now) {
        var age = Duration.between(Instant.ofEpochMilli(successor.timestampMillis()), now);
        var step = STEPS.floorEntry(age);
        if (step == null) {
            return true;
        }
        long millis = step.getValue().toMillis();
        return age.compareTo(retention) <= 0
                && snapshot.timestampMillis() / millis < successor.timestampMillis() / millis;
    }
}
