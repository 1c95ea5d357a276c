package io.tarn.catalog.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.outside.Committer;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in a commit.
 *
 * @param table as it is afterwards
 * @param base null for a new table
 * @param changes as the REST protocol writes them
 */
record Step(OwnTable table, @Nullable Base base, List<String> changes) {
    /** What the changes were built on. */
    record Base(TableName name, long lastCommit, @Nullable Long snapshot, long sequence, int schemas, int specs) {
        Base(TableName name, TableMetadata table) {
            this(
                    name,
                    OwnTable.lastCommitOf(table),
                    SnapshotFacts.currentId(table),
                    table.lastSequenceNumber(),
                    table.schemas().size(),
                    table.specs().size());
        }
    }

    static Step of(OwnTable table, @Nullable Base base, List<MetadataUpdate> changes) {
        var mark = new MetadataUpdate.SetProperties(Map.of(OwnTable.LAST_COMMIT, Long.toString(table.lastCommit())));
        return new Step(
                table,
                base,
                Stream.concat(changes.stream(), Stream.of(mark))
                        .map(MetadataUpdateParser::toJson)
                        .toList());
    }

    List<MetadataUpdate> creation() {
        return changes.stream().map(MetadataUpdateParser::fromJson).toList();
    }

    /**
     * The changes that the table as it is now still needs. If another engine has compacted it meanwhile, they pass over
     * that compaction, as a rollback would.
     *
     * @return empty if it has them already, or has changed so that it cannot take them
     */
    Optional<List<MetadataUpdate>> neededBy(TableMetadata now) {
        if (base == null || OwnTable.lastCommitOf(now) != base.lastCommit() || !hasOnlyBeenTidied(now, base)) {
            return Optional.empty();
        }
        long later = now.lastSequenceNumber() - base.sequence();
        var moved = changes.stream()
                .map(change -> MetadataUpdateParser.fromJson(movedOn(change, later, now.lastUpdatedMillis())))
                .toList();
        return Committer.tried(now, moved).map(_ -> moved);
    }

    /** The snapshot that was built on must be there still, or its files may be gone. */
    private static boolean hasOnlyBeenTidied(TableMetadata now, Base base) {
        var snapshot = now.currentSnapshot();
        while (snapshot != null && !Objects.equals(snapshot.snapshotId(), base.snapshot())) {
            if (!DataOperations.REPLACE.equals(snapshot.operation()) || snapshot.parentId() == null) {
                return false;
            }
            snapshot = now.snapshot(snapshot.parentId());
        }
        return (snapshot != null || (base.snapshot() == null && now.currentSnapshot() == null))
                && now.schemas().size() == base.schemas()
                && now.specs().size() == base.specs();
    }

    /** A snapshot must come after all others. Its files keep their own numbers, which are in its manifest list. */
    private static JsonNode movedOn(String change, long later, long notBefore) {
        JsonNode json = JsonUtil.parse(change, node -> node);
        if (json.get("snapshot") instanceof ObjectNode snapshot) {
            snapshot.put("sequence-number", snapshot.path("sequence-number").asLong() + later);
            snapshot.put("timestamp-ms", Math.max(snapshot.path("timestamp-ms").asLong(), notBefore));
        }
        return json;
    }
}
