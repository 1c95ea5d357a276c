package io.tarn.query.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.lake.Version;
import io.tarn.query.syntax.Reference.AsOf;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.Map;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;

/** Finds the snapshot that {@code FOR SYSTEM_TIME AS OF} or {@code FOR SYSTEM_VERSION AS OF} means. */
final class TimeTravel {
    private TimeTravel() {}

    static Version apply(Version table, AsOf asOf, Map<String, JsonNode> parameters) {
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
        return table.at(asOf.byTime() ? atTime(table, time(value.strip())) : withId(table, value));
    }

    static Instant time(String text) {
        try {
            if (text.matches("\\d{1,11}(\\.\\d{1,9})?")) {
                return Instant.ofEpochMilli(
                        new BigDecimal(text).movePointRight(3).longValue());
            }
            var iso = text.replaceFirst("^(.{10}) ", "$1T").replace(" ", "").replace("UTC", "Z");
            if (iso.length() == "2026-01-31".length()) {
                return LocalDate.parse(iso).atStartOfDay().toInstant(ZoneOffset.UTC);
            }
            return OffsetDateTime.parse(iso.matches(".*T.*[-+Z].*") ? iso : iso + "Z")
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "'%.60s' is not a time. Write one like '2026-01-31 12:00:00' (UTC), '2026-01-31T12:00:00+01:00', or Unix seconds."
                            .formatted(text),
                    e);
        }
    }

    /** The log knows of roll-backs, but it loses all before a snapshot that has expired. */
    private static Snapshot atTime(Version table, Instant time) {
        var metadata = table.metadata();
        return metadata.snapshotLog().stream()
                .filter(entry -> !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time))
                .map(HistoryEntry::snapshotId)
                .reduce((_, later) -> later)
                .map(metadata::snapshot)
                .or(() -> metadata.snapshots().stream()
                        .filter(snapshot -> !Instant.ofEpochMilli(snapshot.timestampMillis())
                                .isAfter(time))
                        .max(Comparator.comparingLong(Snapshot::sequenceNumber)))
                .orElseThrow(() -> missing(table, "from %s or before".formatted(time)));
    }

    private static Snapshot withId(Version table, String id) {
        return table.metadata().snapshots().stream()
                .filter(snapshot -> id.equals(Long.toString(snapshot.snapshotId())))
                .findFirst()
                .orElseThrow(() -> missing(table, "with the id %.40s".formatted(id)));
    }

    private static TarnException missing(Version table, String which) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "%s has no snapshot %s. The table tarn.snapshots lists those it keeps.".formatted(table.name(), which));
    }
}
