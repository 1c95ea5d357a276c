package io.tarn.writer.maintenance;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.lake.SnapshotFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/** Which snapshots time travel keeps: all of the last minutes, then ever fewer. */
final class Thinning {
    /** The newest snapshots are all kept for this long, whatever the retention. */
    private static final Duration ALL_KEPT = Duration.ofMinutes(2);

    /** Bounds the metadata, however quickly commits come. */
    private static final int NEWEST = 100;

    /** A query must find the snapshot that it was pinned to a moment ago. */
    private static final Duration ALWAYS_KEPT = Duration.ofSeconds(1);

    /** From each age on, one snapshot for each step of the clock. A step is a multiple of the one before. */
    private static final NavigableMap<Duration, Duration> STEPS = new TreeMap<>(Map.of(
            ALWAYS_KEPT,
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
        var needed = new HashSet<Long>();
        table.refs().values().forEach(reference -> needed.addAll(keptFor(reference, table, now)));
        for (long commit : behindSince) {
            snapshots.reversed().stream()
                    .filter(snapshot -> SnapshotFacts.commit(snapshot)
                            .filter(number -> number <= commit)
                            .isPresent())
                    .findFirst()
                    .ifPresent(snapshot -> needed.add(snapshot.snapshotId()));
        }
        return IntStream.range(0, snapshots.size() - 1)
                .filter(index -> index < snapshots.size() - NEWEST
                        || age(snapshots.get(index + 1), now).compareTo(ALL_KEPT) >= 0)
                .filter(index -> !isOnSchedule(snapshots.get(index), snapshots.get(index + 1), retention, now))
                .mapToObj(snapshots::get)
                .filter(snapshot -> !needed.contains(snapshot.snapshotId()))
                .toList();
    }

    /** The tags and branches that have outlived the age they were given. */
    static List<String> lapsedReferences(TableMetadata table, Instant now) {
        return table.refs().entrySet().stream()
                .filter(named -> !named.getKey().equals(SnapshotRef.MAIN_BRANCH))
                .filter(named -> named.getValue().maxRefAgeMs() != null
                        && age(table.snapshot(named.getValue().snapshotId()), now)
                                        .toMillis()
                                > named.getValue().maxRefAgeMs())
                .map(Map.Entry::getKey)
                .toList();
    }

    static List<Snapshot> inOrder(TableMetadata table) {
        return table.snapshots().stream()
                .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
                .toList();
    }

    /** Its head, and of a branch as many ancestors as it asks for. */
    private static List<Long> keptFor(SnapshotRef reference, TableMetadata table, Instant now) {
        int fewest = reference.isTag()
                ? 1
                : requireNonNullElse(
                        reference.minSnapshotsToKeep(), table.propertyAsInt(TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1));
        var longest = reference.maxSnapshotAgeMs();
        var kept = new ArrayList<Long>();
        for (Snapshot ancestor : SnapshotUtil.ancestorsOf(reference.snapshotId(), table::snapshot)) {
            if (kept.size() >= Math.max(1, fewest)
                    && (longest == null || age(ancestor, now).toMillis() > longest)) {
                break;
            }
            kept.add(ancestor.snapshotId());
        }
        return kept;
    }

    private static Duration age(Snapshot snapshot, Instant now) {
        return Duration.between(Instant.ofEpochMilli(snapshot.timestampMillis()), now);
    }

    /** Whether it was the table's state when the clock struck one of its age's steps. */
    private static boolean isOnSchedule(Snapshot snapshot, Snapshot successor, Duration retention, Instant now) {
        var age = age(successor, now);
        var step = STEPS.floorEntry(age);
        if (step == null) {
            return true;
        }
        long millis = step.getValue().toMillis();
        return age.compareTo(retention) <= 0
                && snapshot.timestampMillis() / millis < successor.timestampMillis() / millis;
    }
}
