package io.tarn.query.layer;

import io.tarn.common.json.Json;
import io.tarn.common.stream.TableName;
import io.tarn.query.lake.Stamps;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * What a layer's table reflects. It is stored with the rows and changes with them at one stroke.
 *
 * @param table the name it was built under
 * @param definition the fingerprint of the definition that the table was built by
 * @param content changes whenever the rows may have
 * @param before the last inputs that the earlier content reflected, if changes were applied to it
 */
public record Mark(
        String layer,
        TableName table,
        String definition,
        String content,
        Instant at,
        Map<String, Input> inputs,
        @Nullable Map<String, Input> before) {
    /** @param identity a lake table's UUID, or a gold table's content */
    public record Input(String identity, @Nullable Long snapshot) {}

    public static Mark fresh(Layer layer, Map<String, Input> inputs) {
        return new Mark(
                layer.name(),
                layer.table(),
                layer.fingerprint(),
                UUID.randomUUID().toString(),
                Instant.now(),
                inputs,
                null);
    }

    /** That of a silver table as of this snapshot. Empty for any other table's. */
    static Optional<Mark> of(Snapshot snapshot) {
        return Stamps.layerMark(snapshot).map(checkpoint -> Json.read(checkpoint, Mark.class));
    }

    /** By table, of those inputs that have one. */
    public static Map<String, Long> snapshots(Map<String, Input> inputs) {
        var snapshots = new TreeMap<String, Long>();
        inputs.forEach(
                (table, input) -> Optional.ofNullable(input.snapshot()).ifPresent(id -> snapshots.put(table, id)));
        return snapshots;
    }

    /** For when the inputs have new snapshots, but the rows stay as they are. */
    public Mark movedTo(Map<String, Input> later) {
        return new Mark(layer, table, definition, content, at, later, before);
    }

    /** For when changes are applied to the rows. */
    public Mark changedTo(Map<String, Input> later) {
        return new Mark(layer, table, definition, UUID.randomUUID().toString(), Instant.now(), later, inputs);
    }
}
