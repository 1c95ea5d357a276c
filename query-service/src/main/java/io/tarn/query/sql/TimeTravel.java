package io.tarn.query.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.Times;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.UsedSnapshot;
import io.tarn.query.lake.Version;
import io.tarn.query.syntax.Reference.AsOf;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Finds the snapshot that {@code FOR SYSTEM_TIME AS OF} or {@code FOR SYSTEM_VERSION AS OF} means. */
public final class TimeTravel {
    private TimeTravel() {}

    public record Found(Version version, UsedSnapshot report) {}

    public static Found find(Version table, AsOf asOf, Map<String, JsonNode> parameters) {
        var value = asOf.value();
        if (asOf.isParameter()) {
            var given = parameters.get(value);
            if (given == null) {
                throw new TarnException(
                        ErrorCode.INVALID_SQL,
                        "the parameter '%s' has no value. Give it under 'parameters'.".formatted(value));
            }
            value = given.asText();
        }
        return asOf.byTime() ? atTime(table, time(value.strip())) : named(table, value);
    }

    static Instant time(String text) {
        return Times.parse(text)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.INVALID_SQL, "'%.60s' is not a time. %s".formatted(text, Times.FORMS)));
    }

    /** The log knows of roll-backs, but it loses all before a snapshot that has expired. */
    private static Found atTime(Version table, Instant time) {
        var metadata = table.metadata();
        var logged = metadata.snapshotLog().stream()
                .filter(entry -> !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time))
                .map(HistoryEntry::snapshotId)
                .reduce((_, later) -> later)
                .map(metadata::snapshot);
        if (logged.isPresent()) {
            return found(table, logged.get(), time, true);
        }
        var ofMain = ofMainBranch(metadata);
        var newest = ofMain.stream()
                .filter(snapshot ->
                        !Instant.ofEpochMilli(snapshot.timestampMillis()).isAfter(time))
                .max(Comparator.comparingLong(Snapshot::sequenceNumber).thenComparingLong(Snapshot::timestampMillis))
                .orElseThrow(() -> missing(table, "from %s or before".formatted(time)));
        boolean nextIsKept =
                ofMain.stream().anyMatch(snapshot -> Objects.equals(snapshot.parentId(), newest.snapshotId()));
        return found(table, newest, time, nextIsKept || newest.timestampMillis() == time.toEpochMilli());
    }

    /** Thinning breaks the line of parents, so this leaves out only what is known to be on another branch alone. */
    private static List<Snapshot> ofMainBranch(TableMetadata table) {
        var elsewhere = new HashSet<Snapshot>();
        table.refs().values().stream()
                .filter(SnapshotRef::isBranch)
                .forEach(branch -> SnapshotUtil.ancestorsOf(branch.snapshotId(), table::snapshot)
                        .forEach(elsewhere::add));
        if (table.currentSnapshot() != null) {
            SnapshotUtil.ancestorsOf(table.currentSnapshot().snapshotId(), table::snapshot)
                    .forEach(elsewhere::remove);
        }
        elsewhere.removeIf(snapshot -> SnapshotFacts.commit(snapshot).isPresent());
        return table.snapshots().stream()
                .filter(snapshot -> !elsewhere.contains(snapshot))
                .toList();
    }

    /** @param name an id, a tag or a branch */
    private static Found named(Version table, String name) {
        var reference = table.metadata().ref(name);
        var id = reference == null ? name : Long.toString(reference.snapshotId());
        return table.metadata().snapshots().stream()
                .filter(snapshot -> id.equals(Long.toString(snapshot.snapshotId())))
                .findFirst()
                .map(snapshot -> found(table, snapshot, null, true))
                .orElseThrow(() -> missing(table, "with the id or tag %.100s".formatted(name)));
    }

    private static Found found(Version table, Snapshot snapshot, @Nullable Instant asOf, boolean exact) {
        return new Found(
                table.at(snapshot),
                new UsedSnapshot(
                        table.name().toString(),
                        Long.toString(snapshot.snapshotId()),
                        Instant.ofEpochMilli(snapshot.timestampMillis()),
                        asOf,
                        exact));
    }

    private static TarnException missing(Version table, String which) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "%s has no snapshot %s. The table tarn.snapshots lists those it keeps.".formatted(table.name(), which));
    }
}
