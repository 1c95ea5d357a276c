package io.tarn.writer.commit;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.Specs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/** Keeps a table's partition specs and manifests readable while its columns change. */
final class SpecEvolution {
    private final MetadataDraft draft;
    private final Layout next;

    SpecEvolution(MetadataDraft draft, Layout next) {
        this.draft = draft;
        this.next = next;
    }

    /** A spec with the same transforms, and the ids and names that the table has for them or new ones. */
    static PartitionSpec inTermsOf(List<PartitionSpec> specs, int lastFieldId, Schema schema, PartitionSpec wanted) {
        var known = specs.stream().flatMap(spec -> spec.fields().stream()).toList();
        var taken = known.stream().map(PartitionField::name).collect(Collectors.toCollection(HashSet::new));
        var parts = new ArrayList<Specs.Part>();
        int id = lastFieldId;
        for (PartitionField field : wanted.fields()) {
            var transform = field.transform().toString();
            var same = known.stream()
                    .filter(old -> old.sourceId() == field.sourceId()
                            && old.transform().toString().equals(transform))
                    .findFirst();
            parts.add(
                    same.isPresent()
                            ? new Specs.Part(
                                    field.sourceId(),
                                    transform,
                                    same.get().fieldId(),
                                    same.get().name())
                            : new Specs.Part(field.sourceId(), transform, ++id, freshName(field, schema, taken)));
        }
        return Specs.of(schema, parts);
    }

    /**
     * Whether files may stay under a spec. PyIceberg fails on one whose source column is gone. ClickHouse matches delete
     * files to data files by the names of their spec's fields, and sorts specs of different lengths in two ways.
     */
    boolean keeps(PartitionSpec spec) {
        var schema = next.schema();
        return spec.fields().isEmpty()
                || (spec.fields().size() == next.spec().fields().size()
                        && spec.fields().stream().allMatch(field -> {
                            var type = schema.findType(field.sourceId());
                            return type != null
                                    && type.equals(spec.schema().findType(field.sourceId()))
                                    && !clashes(field.name(), field, schema);
                        }));
    }

    /** The table's spec for files written under this one, which it adds if need be. */
    PartitionSpec register(PartitionSpec written) {
        var table = draft.current();
        var spec = keeps(written)
                ? inTermsOf(table.specs(), table.lastAssignedPartitionId(), table.schema(), written)
                : PartitionSpec.unpartitioned();
        if (table.specs().stream().noneMatch(spec::compatibleWith)) {
            draft.change(builder -> builder.addPartitionSpec(spec));
        }
        return draft.current().specs().stream()
                .filter(spec::compatibleWith)
                .findFirst()
                .orElseThrow();
    }

    /** Before the layout changes, the files of specs that cannot stay move to the unpartitioned one. None is rewritten. */
    void prepare(Snapshots snapshots) {
        var table = draft.current();
        var outgrown = table.currentSnapshot() == null || table.specs().stream().allMatch(this::keeps)
                ? List.<ManifestFile>of()
                : table.currentSnapshot().allManifests(draft.io()).stream()
                        .filter(manifest -> !keeps(table.spec(manifest.partitionSpecId())))
                        .toList();
        if (!outgrown.isEmpty()) {
            int unpartitioned = register(PartitionSpec.unpartitioned()).specId();
            new ManifestRewrite(draft, snapshots).rewrite(outgrown, _ -> unpartitioned);
        }
        renameFieldsThatClashWith(next.schema());
    }

    /** After the layout has changed. ClickHouse reads a bound of four bytes as eight, and then skips rows that match. */
    void widenBounds(Schema before, Snapshots snapshots) {
        var snapshot = draft.current().currentSnapshot();
        boolean widened = next.schema().columns().stream()
                .anyMatch(column -> Specs.isWideNumber(column.type())
                        && before.findField(column.fieldId()) != null
                        && !column.type().equals(before.findType(column.fieldId())));
        if (widened && snapshot != null && !snapshot.dataManifests(draft.io()).isEmpty()) {
            new ManifestRewrite(draft, snapshots)
                    .rewrite(snapshot.dataManifests(draft.io()), ManifestFile::partitionSpecId);
        }
    }

    /** Iceberg refuses a column named as a partition field of any spec, and has no call to rename one in an old spec. */
    private void renameFieldsThatClashWith(Schema schema) {
        var clashing = draft.current().specs().stream()
                .flatMap(spec -> spec.fields().stream())
                .filter(field -> clashes(field.name(), field, schema))
                .map(PartitionField::fieldId)
                .collect(toSet());
        if (clashing.isEmpty()) {
            return;
        }
        draft.edit(json -> {
            for (JsonNode spec : json.get("partition-specs")) {
                for (JsonNode field : spec.get("fields")) {
                    int id = field.get("field-id").intValue();
                    if (clashing.contains(id)) {
                        ((ObjectNode) field).put("name", "_tarn_" + id);
                    }
                }
            }
        });
    }

    /** The customary name, in the letters that every reader of Avro takes. */
    private static String freshName(PartitionField field, Schema schema, Set<String> taken) {
        var name = schema.findField(field.sourceId()).name().replaceAll("[^A-Za-z0-9_]|^(?=\\d)", "_");
        if (!field.transform().isIdentity()) {
            name += "_" + field.transform().toString().replace("[", "_").replace("]", "");
        }
        while (clashes(name, field, schema) || !taken.add(name)) {
            name += "_";
        }
        return name;
    }

    private static boolean clashes(String name, PartitionField field, Schema schema) {
        var column = schema.findField(name);
        return column != null
                && !(column.fieldId() == field.sourceId() && field.transform().isIdentity());
    }
}
