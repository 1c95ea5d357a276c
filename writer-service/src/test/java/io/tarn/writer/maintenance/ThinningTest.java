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
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class ThinningTest {
    private static final Instant START = Instant.parse("2100-01-01T00:00:00Z");

    @Test
    void aCommitEveryTenSecondsLeavesFewSnapshotsThatReachBackAWeek() {
        var table = emptyTable();
        var now = START;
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

    @Test
    void quickCommitsLeaveNoMoreSnapshotsThanSlowOnes() {
        var builder = TableMetadata.buildFrom(emptyTable());
        var now = START;
        for (int number = 1; number <= 3000; number++) {
            now = now.plusMillis(20);
            builder.addSnapshot(snapshot(number, now));
        }

        assertThat(3000 - Thinning.unneeded(builder.build(), Set.of(), now).size())
                .isBetween(100, 102);
    }

    @Test
    void aBranchKeepsTheAncestorsThatItAsksForAndATagLapses() {
        var builder = TableMetadata.buildFrom(emptyTable());
        for (int number = 1; number <= 9; number++) {
            builder.addSnapshot(snapshot(number, START.plusSeconds(number)));
        }
        var table = builder.setRef(
                        "work",
                        SnapshotRef.branchBuilder(6).minSnapshotsToKeep(3).build())
                .setRef("brief", SnapshotRef.tagBuilder(1).maxRefAgeMs(60_000L).build())
                .build();
        var later = START.plus(Duration.ofDays(30));

        assertThat(Thinning.unneeded(table, Set.of(), later))
                .extracting(Snapshot::snapshotId)
                .containsExactly(2L, 3L, 7L, 8L);
        assertThat(Thinning.lapsedReferences(table, START.plusSeconds(30))).isEmpty();
        assertThat(Thinning.lapsedReferences(table, later)).containsExactly("brief");
    }

    private static TableMetadata emptyTable() {
        return TableMetadata.newTableMetadata(
                new Schema(NestedField.optional(1, "id", Types.IntegerType.get())),
                PartitionSpec.unpartitioned(),
                "memory://table",
                Map.of(TableProperties.MAX_SNAPSHOT_AGE_MS, "604800000"));
    }

    private static Snapshot snapshot(long number, Instant at) {
        return SnapshotParser.fromJson("""
                {"snapshot-id": %d, "parent-snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d, "manifest-list": "none"}""".formatted(number, number - 1, number, at.toEpochMilli()));
    }
}
