package io.tarn.cdc.ddl;

import io.tarn.cdc.schema.ForeignKey;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What becomes of a table's unique indexes and foreign keys in one ALTER TABLE. Clauses name them as they were. */
final class ConstraintEdits {
    private final TableDefinition before;
    private final Set<UniqueIndex> droppedIndexes = new HashSet<>();
    private final Map<UniqueIndex, String> renamedIndexes = new HashMap<>();
    private final List<ForeignKey> foreignKeys;

    ConstraintEdits(TableDefinition before) {
        this.before = before;
        foreignKeys = new ArrayList<>(before.foreignKeys());
    }

    /** Forgets every index that may be meant: a table is still exact without a key, but not with a false one. */
    void dropIndex(String name) {
        droppedIndexes.addAll(candidates(name));
    }

    void renameIndex(String from, String to) {
        for (var index : candidates(from)) {
            if (index.guessedName()) {
                droppedIndexes.add(index);
            } else {
                renamedIndexes.put(index, to);
            }
        }
    }

    private List<UniqueIndex> candidates(String name) {
        var all = before.uniqueIndexes().stream()
                .filter(index -> index.mayBeNamed(name))
                .toList();
        var certain = all.stream().filter(index -> !index.guessedName()).toList();
        return certain.isEmpty() ? all : certain;
    }

    /** Whether the table had one of that name. */
    boolean dropForeignKey(String name) {
        return foreignKeys.removeIf(key -> key.name().equalsIgnoreCase(name));
    }

    boolean keepsPrimaryKey() {
        return before.uniqueIndexes().stream().anyMatch(index -> index.isPrimary() && !droppedIndexes.contains(index));
    }

    /** @param newNames old name to new, for each column that stays */
    List<UniqueIndex> indexes(Map<String, String> newNames, List<String> addedColumns) {
        var indexes = new ArrayList<UniqueIndex>();
        for (var index : before.uniqueIndexes()) {
            if (droppedIndexes.contains(index)) {
                continue;
            }
            if (addedColumns.stream().anyMatch(added -> index.columns().stream().anyMatch(added::equalsIgnoreCase))) {
                throw new Unsure("a new column may take over the index of an old one");
            }
            var columns = index.columns().stream()
                    .map(newNames::get)
                    .filter(Objects::nonNull)
                    .toList();
            if (!columns.isEmpty()) {
                indexes.add(new UniqueIndex(
                        renamedIndexes.getOrDefault(index, index.name()), columns, index.guessedName()));
            }
        }
        return indexes;
    }

    List<ForeignKey> foreignKeys(Map<String, String> newNames) {
        return foreignKeys.stream()
                .map(key -> key.withColumns(renamed(key.columns(), newNames)))
                .map(key -> key.parent().equals(before.name())
                        ? key.withParent(key.parent(), renamed(key.parentColumns(), newNames))
                        : key)
                .toList();
    }

    private static List<String> renamed(List<String> columns, Map<String, String> newNames) {
        if (!newNames.keySet().containsAll(columns)) {
            throw new Unsure("it drops a column of a foreign key");
        }
        return columns.stream().map(newNames::get).toList();
    }
}
