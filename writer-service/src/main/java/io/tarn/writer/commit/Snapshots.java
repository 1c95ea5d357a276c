package io.tarn.writer.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/**
 * Adds snapshots to a draft.
 *
 * <p>ClickHouse before 26.9 refuses a file with a column that its schema lacks. It takes that schema from the snapshot
 * that added the file or, once that has expired, from the manifest. So a table that has dropped columns writes its
 * manifests under a covering schema, which has them all.
 */
final class Snapshots {
    private final MetadataDraft draft;
    private final Stamp stamp;

    Snapshots(MetadataDraft draft, Stamp stamp) {
        this.draft = draft;
        this.stamp = stamp;
    }

    void add(Function<Table, SnapshotUpdate<?>> operation) {
        add(operation, List.of());
    }

    /** @param dropped columns that the added files may have and the table has not. The snapshot shows them, if any. */
    void add(Function<Table, SnapshotUpdate<?>> operation, List<NestedField> dropped) {
        var covering = coveringSchema(dropped);
        if (covering.isEmpty()) {
            stamp.commit(operation.apply(draft.table()), draft.current());
            return;
        }
        draft.change(builder -> builder.addSchema(covering.get()));
        var covered = new MetadataDraft(draft.current(), draft.io());
        covered.change(builder ->
                builder.setCurrentSchema(covering.get(), draft.current().lastColumnId()));
        stamp.commit(operation.apply(covered.table()), covered.current());
        var snapshot = covered.current().currentSnapshot();
        var shown = dropped.isEmpty() ? withSchema(snapshot, draft.current().currentSchemaId()) : snapshot;
        draft.change(builder -> builder.setBranchSnapshot(shown, SnapshotRef.MAIN_BRANCH));
    }

    /** Empty if the current schema has every column that the table ever had. */
    private Optional<Schema> coveringSchema(List<NestedField> dropped) {
        var table = draft.current();
        var gone = new TreeMap<Integer, NestedField>();
        Stream.concat(table.schemas().stream().flatMap(schema -> schema.columns().stream()), dropped.stream())
                .filter(column -> table.schema().findField(column.fieldId()) == null)
                .forEach(column -> gone.put(
                        column.fieldId(),
                        NestedField.optional(column.fieldId(), "_tarn_dropped_" + column.fieldId(), column.type())));
        return gone.isEmpty()
                ? Optional.empty()
                : Optional.of(new Schema(Stream.concat(table.schema().columns().stream(), gone.values().stream())
                        .toList()));
    }

    private static Snapshot withSchema(Snapshot snapshot, int schemaId) {
        var json = JsonUtil.parse(SnapshotParser.toJson(snapshot), node -> (ObjectNode) node);
        return SnapshotParser.fromJson(json.put("schema-id", schemaId).toString());
    }
}
