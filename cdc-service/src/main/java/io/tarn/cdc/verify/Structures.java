package io.tarn.cdc.verify;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.capture.Workspace;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.Phase;
import io.tarn.common.batch.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The selected tables as the source describes them now. DDL under {@code sql_log_bin=0} makes them differ from the job's. */
record Structures(Map<SourceName, TableDefinition> inSource) {
    static Structures read(Workspace job) {
        var reader = new SchemaReader(job.source());
        return new Structures(reader.describe(job.selection().tablesIn(reader).stream()
                .filter(job.selection()::selects)
                .toList()));
    }

    /** What is wrong, by table. On the session's thread, once the stream has passed the moment of the reading. */
    Map<SourceName, String> mismatches(Workspace job) {
        var mismatches = new HashMap<SourceName, String>();
        inSource.keySet().forEach(table -> mismatches.put(table, "The lake lacks this table."));
        for (var target : job.tables().in(Phase.CURRENT)) {
            var actual = inSource.get(target.source());
            if (!target.isVisible()) {
                continue;
            }
            var followed = job.tables().projection(target).definition().fields();
            if (actual == null) {
                mismatches.put(target.source(), "The source no longer has this table.");
            } else if (actual.fields().equals(followed)) {
                mismatches.remove(target.source());
            } else {
                mismatches.put(
                        target.source(),
                        "The source's columns are %s, but the job has %s."
                                .formatted(print(actual.fields()), print(followed)));
            }
        }
        return mismatches;
    }

    private static String print(List<Field> fields) {
        return fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", ", "(", ")"));
    }
}
