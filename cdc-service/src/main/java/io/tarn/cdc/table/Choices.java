package io.tarn.cdc.table;

import static java.util.Objects.requireNonNull;

import io.tarn.common.definition.Partitioning;
import io.tarn.common.definition.TableOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A user's options for a table. They follow the table and its columns through renames, so that a hidden value stays hidden.
 *
 * @param entry the name in the job's {@code tables} that they came from
 * @param declared as the job gave them
 * @param effective under the columns' present names
 * @param only the columns to keep, or none for all
 */
public record Choices(
        String entry,
        TableOptions declared,
        TableOptions effective,
        Duration retention,
        boolean deletionVectors,
        boolean mirrored,
        List<String> only) {
    public Choices keeping(List<String> columns) {
        return new Choices(entry, declared, effective, retention, deletionVectors, mirrored, columns);
    }

    /** @param formerNames the name each remaining column had */
    public Choices afterAlter(Map<String, String> formerNames) {
        var present = new HashMap<String, String>();
        formerNames.forEach((name, former) -> present.put(former, name));
        var parts = effective.partition().parts().stream()
                .filter(part -> present.containsKey(part.column()))
                .map(part -> new Partitioning.Part(requireNonNull(present.get(part.column())), part.transform()))
                .toList();
        var types = new LinkedHashMap<String, String>();
        effective.types().forEach((column, type) -> {
            if (present.containsKey(column)) {
                types.put(present.get(column), type);
            }
        });
        var renamed = new TableOptions(
                new Partitioning(parts),
                follow(effective.key(), present),
                follow(union(effective.excludeColumns(), declared.excludeColumns()), present),
                follow(union(effective.hashColumns(), declared.hashColumns()), present),
                types,
                effective.retention(),
                effective.create());
        return new Choices(entry, declared, renamed, retention, deletionVectors, mirrored, follow(only, present));
    }

    /** A name in the job's list stays protected even after its column has gone, in case another takes it. */
    boolean excludes(String column) {
        return effective.excludeColumns().contains(column)
                || declared.excludeColumns().contains(column)
                || !(only.isEmpty() || only.contains(column));
    }

    boolean hashes(String column) {
        return effective.hashColumns().contains(column)
                || declared.hashColumns().contains(column);
    }

    @Nullable
    String typeOf(String column) {
        return effective.types().getOrDefault(column, declared.types().get(column));
    }

    private static List<String> union(List<String> some, List<String> others) {
        return Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    private static List<String> follow(List<String> columns, Map<String, String> present) {
        return columns.stream().map(present::get).filter(Objects::nonNull).toList();
    }
}
