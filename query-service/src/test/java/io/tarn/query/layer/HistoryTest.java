package io.tarn.query.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.stream.TableName;
import io.tarn.query.lake.Version;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private TableMetadata table = TableMetadata.newTableMetadata(
            new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())),
            PartitionSpec.unpartitioned(),
            "file:///t",
            Map.of());

    @Test
    void compactionAloneIsNoChange() {
        commit("append", 0);
        commit("replace", 1_000_000);
        commit("replace", 5);
        assertThat(since(1).hasSameRows()).isTrue();
        assertThat(stretches(1)).isEmpty();
    }

    @Test
    void changesAreReadAroundALargeCompactionAndThroughASmallOne() {
        commit("append", 0);
        commit("overwrite", 0);
        commit("replace", 1_000_000);
        commit("replace", 5);
        commit("delete", 0);
        assertThat(stretches(1)).containsExactly("1-2", "3-5");
    }

    @Test
    void anExpiredCommitMayHaveChangedRows() {
        commit("append", 0);
        commit("overwrite", 0);
        commit("replace", 1_000_000);
        table = TableMetadata.buildFrom(table).removeSnapshots(List.of(2L)).build();
        assertThat(stretches(1)).containsExactly("1-3");
        assertThatThrownBy(() -> stretches(2)).isInstanceOf(NeedsRebuild.class);
    }

    private void commit(String operation, long deletedRecords) {
        long id = table.lastSequenceNumber() + 1;
        var snapshot = SnapshotParser.fromJson("""
                {"snapshot-id": %d, %s "sequence-number": %d, "timestamp-ms": %d, "manifest-list": "list", "schema-id": 0,
                 "summary": {"operation": "%s", "deleted-records": "%d"}}""".formatted(
                        id,
                        id == 1 ? "" : "\"parent-snapshot-id\": " + (id - 1) + ",",
                        id,
                        System.currentTimeMillis(),
                        operation,
                        deletedRecords));
        table = TableMetadata.buildFrom(table)
                .setBranchSnapshot(snapshot, "main")
                .build();
    }

    private History since(long snapshot) {
        return new History(
                new Version(new TableName("n", "t"), table, table.currentSnapshot()),
                new Mark.Input(table.uuid(), snapshot));
    }

    private List<String> stretches(long snapshot) {
        return since(snapshot).stretches().stream()
                .map(stretch -> stretch.from().snapshot().snapshotId() + "-"
                        + stretch.to().snapshot().snapshotId())
                .toList();
    }
}
