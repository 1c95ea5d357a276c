package io.tarn.common.stream;

import io.tarn.common.batch.Field;
import io.tarn.common.definition.Partitioning;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a producer says a table looks like. The writer chooses Iceberg's field ids, and adds
 * {@code _tarn_unmapped} when a batch first needs it.
 *
 * @param key the columns by which a change finds its old row; all of them if the source has no key, and rows may then
 *     repeat; none if rows are only ever inserted
 * @param retention how far back time travel reaches
 * @param deletionVectors makes the table one of Iceberg's format 3, which it then stays
 * @param mirror given if the table is in ClickHouse
 */
public record TableShape(
        List<Field> fields,
        List<String> key,
        Partitioning partitioning,
        Duration retention,
        boolean deletionVectors,
        @Nullable MirrorShape mirror) {
    public TableShape(List<Field> fields, List<String> key, Partitioning partitioning, Duration retention) {
        this(fields, key, partitioning, retention, false);
    }

    public TableShape(
            List<Field> fields,
            List<String> key,
            Partitioning partitioning,
            Duration retention,
            boolean deletionVectors) {
        this(fields, key, partitioning, retention, deletionVectors, null);
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }
}
