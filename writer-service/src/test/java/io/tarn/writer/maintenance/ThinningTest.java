package io.tarn.writer.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class ThinningTest {
    @Test
    void aCommitEveryTenSecondsLeavesFewSnapshotsThatReachBackAWeek() {
        var start = Instant.parse("2030-01-01T00:00:00Z");
        var schema = new Schema(NestedField.optional(1, "id", Types.IntegerType.get()));
        var table = TableMetadata.newTableMetadata(
                schema,
                PartitionSpec.unpartitioned(),
                "memory://table",
                Map.of(TableProperties.MAX_SNAPSHOT_AGE_MS, "604800000"));
        var now = start;
        for (int hour = 0; hour < 9 * 24; hour++) {
            var builder = TableMetadata.buildFrom(table);
            for (int step = 1; step <= 360; step++) {
                now = now.plusSeconds(10);
                builder.addSnapshot(snapshot(hour * 360L + step, now));
            }
            table = builder.discardChanges().build();
            table = TableMetadata.buildFrom(table)
                    .removeSnapshots(Thinning.unneeded(table, Set.of(), now))
                    .build();
        }

        var end = now;
        var ages = Thinning.inOrder(table).stream()
                .map(kept -> Duration.between(Instant.ofEpochMilli(kept.timestampMillis()), end))
                .toList();
        assertThat(ages).hasSizeLessThan(80);
        assertThat(ages.getFirst())
                .isBetween(Duration.ofDays(6).plusHours(18), Duration.ofDays(7).plusHours(6));
        assertThat(ages).filteredOn(age -> age.toSeconds() <= 120).hasSize(13);
        for (int index = 1; index < ages.size(); index++) {
            assertThat(ages.get(index - 1).minus(ages.get(index))).isLessThanOrEqualTo(Duration.ofHours(6));
        }
    }

    private static Snapshot snapshot(long number, Instant at) {
        return SnapshotParser.fromJson("""
                {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d, "manifest-list": "none"}""".formatted(number, number, at.toEpochMilli()));
    }
}
