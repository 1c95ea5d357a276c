package io.tarn.writer.maintenance;

import io.tarn.common.bus.Nothing;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Storage;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Deletes the files of expired snapshots, once queries that began on them have ended or taken a hold. Those still
 * waiting when the process ends are orphans for later.
 */
final class Deletions {
    /** How long an engine that takes no holds has to read the snapshot that was current. */
    private static final Duration AFTER_REPLACEMENT = Duration.ofMinutes(2);

    /** Longer than Tarn's queries run before they take their holds. */
    private static final Duration AFTER_EXPIRY = Duration.ofSeconds(40);

    private static final int MOST_WAITING_ROUNDS = 10_000;
    private static final int LANES = 8;

    private final Storage storage;
    private final Supplier<Predicate<Long>> holds;
    private final InstantSource clock;

    /** A table keeps to one, since finding what to delete reads the manifests that a later expiry deletes. */
    private final List<Lane> lanes;

    /** By the table's location. In order, since a later round has files that an earlier one's snapshots share. */
    private final Map<String, Queue<Round>> waiting = new ConcurrentHashMap<>();

    private record Round(List<Long> snapshots, Instant notBefore, List<String> files) {}

    Deletions(Storage storage, Supplier<Predicate<Long>> holds, InstantSource clock, Supplier<Lane> newLanes) {
        this.storage = storage;
        this.holds = holds;
        this.clock = clock;
        lanes = Stream.generate(newLanes).limit(LANES).toList();
    }

    /** Completes once the files are known. */
    CompletableFuture<Nothing> add(List<Snapshot> expired, TableMetadata table) {
        storage.metrics().expiredSnapshots().increment(expired.size());
        var notBefore = Collections.max(List.of(
                clock.instant().plus(AFTER_EXPIRY), lastReplaced(expired, table).plus(AFTER_REPLACEMENT)));
        return onLaneOf(table.location(), "The files of expired snapshots were not found", () -> {
            var files = List.copyOf(Reachable.onlyFrom(expired, table, storage.io()));
            var rounds = waiting.computeIfAbsent(table.location(), _ -> new ConcurrentLinkedQueue<>());
            if (rounds.size() < MOST_WAITING_ROUNDS) {
                rounds.add(new Round(expired.stream().map(Snapshot::snapshotId).toList(), notBefore, files));
            }
        });
    }

    CompletableFuture<Void> deleteDue() {
        var held = holds.get();
        Predicate<Round> due = round -> !clock.instant().isBefore(round.notBefore())
                && round.snapshots().stream().noneMatch(held);
        return CompletableFuture.allOf(waiting.keySet().stream()
                .map(location -> onLaneOf(
                        location, "The files of expired snapshots were not deleted", () -> delete(location, due)))
                .toArray(CompletableFuture[]::new));
    }

    /** Only on the table's lane. */
    void deleteWithoutWaiting(String location) {
        delete(location, _ -> true);
    }

    List<String> waitingFiles(String location) {
        return Stream.ofNullable(waiting.get(location))
                .flatMap(Queue::stream)
                .flatMap(round -> round.files().stream())
                .toList();
    }

    Lane laneOf(String location) {
        return lanes.get(Math.floorMod(location.hashCode(), LANES));
    }

    CompletableFuture<Nothing> onLaneOf(String location, String whenFailed, Runnable work) {
        return Maintenance.inBackground(laneOf(location), storage, whenFailed, work);
    }

    private void delete(String location, Predicate<Round> due) {
        var rounds = waiting.get(location);
        while (rounds != null && !rounds.isEmpty() && due.test(rounds.element())) {
            storage.delete(rounds.remove().files());
        }
        if (rounds != null && rounds.isEmpty()) {
            waiting.remove(location);
        }
    }

    private Instant lastReplaced(List<Snapshot> expired, TableMetadata table) {
        long last = expired.stream().mapToLong(Snapshot::sequenceNumber).max().orElseThrow();
        return Thinning.inOrder(table).stream()
                .filter(kept -> kept.sequenceNumber() > last)
                .findFirst()
                .map(successor -> Instant.ofEpochMilli(successor.timestampMillis()))
                .orElseGet(clock::instant);
    }
}
