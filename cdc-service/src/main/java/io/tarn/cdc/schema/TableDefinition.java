package io.tarn.cdc.schema;

import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.ddl.SchemaChange;
import io.tarn.cdc.type.Collation;
import io.tarn.common.batch.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table at one point of the log.
 *
 * @param columns in the order of the table map, generated and invisible ones included
 * @param uniqueIndexes with the one that serves as the key first
 * @param collation what a new text column gets unless it names its own; null if not known
 * @param hashColumns how many hidden BIGINT columns follow the others in the table map: MariaDB keeps one for each
 *     unique index that is too long for a B-tree
 */
public record TableDefinition(
        SourceName name,
        List<Column> columns,
        List<UniqueIndex> uniqueIndexes,
        List<ForeignKey> foreignKeys,
        String engine,
        @Nullable Collation collation,
        int hashColumns) {
    public static final String INNODB = "InnoDB";

    /** Moves the key's index to the front, where an index that becomes fit later does not displace it. */
    public TableDefinition {
        var required = columns.stream()
                .filter(column -> !column.nullable())
                .map(Column::name)
                .collect(toSet());
        uniqueIndexes = uniqueIndexes.stream()
                .sorted(Comparator.comparing((UniqueIndex index) -> !index.isPrimary())
                        .thenComparing(index -> !required.containsAll(index.columns())))
                .toList();
    }

    /** The primary key, else a unique index of NOT NULL columns, else none. */
    public List<String> key() {
        var first = uniqueIndexes.isEmpty()
                ? List.<String>of()
                : uniqueIndexes.getFirst().columns();
        return first.stream().anyMatch(column -> columns.get(indexOf(column)).nullable()) ? List.of() : first;
    }

    public boolean hasTransactions() {
        return engine.equalsIgnoreCase(INNODB);
    }

    /** Inserts into a BLACKHOLE table are logged all the same. */
    public boolean storesRows() {
        return !engine.equalsIgnoreCase("BLACKHOLE");
    }

    public List<Field> fields() {
        return columns.stream()
                .map(column -> new Field(column.name(), column.type().lakeType()))
                .toList();
    }

    /** Ignores case, as MySQL does. -1 if there is no such column. */
    public int indexOf(String column) {
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).isNamed(column))
                .findFirst()
                .orElse(-1);
    }

    /** The generated columns whose values may depend on these, directly or through others. */
    public List<Column> computedFrom(Collection<String> sources) {
        var found = new ArrayList<Column>();
        var reached = new ArrayList<>(sources);
        for (int next = 0; next < reached.size(); next++) {
            for (var column : columns) {
                if (column.reads(reached.get(next)) && !found.contains(column)) {
                    found.add(column);
                    reached.add(column.name());
                }
            }
        }
        return found;
    }

    /** The names that the server chose for foreign keys follow the table's, and so do its references to itself. */
    public TableDefinition renamed(SourceName to) {
        var generated = name.table() + ForeignKey.GENERATED_INFIX;
        var keys = foreignKeys.stream()
                .map(key -> key.name().startsWith(generated)
                        ? key.withName(
                                to.table() + key.name().substring(name.table().length()))
                        : key)
                .map(key -> key.parent().equals(name) ? key.withParent(to, key.parentColumns()) : key)
                .toList();
        return new TableDefinition(to, columns, uniqueIndexes, keys, engine, collation, hashColumns);
    }

    /** Lets foreign keys follow another table's new name, or the new names of its columns. */
    public TableDefinition afterParentChange(SchemaChange change) {
        var keys = foreignKeys.stream()
                .map(key -> key.parent().equals(name) ? key : follow(key, change))
                .toList();
        return keys.equals(foreignKeys) ? this : withForeignKeys(keys);
    }

    private static ForeignKey follow(ForeignKey key, SchemaChange change) {
        if (change instanceof SchemaChange.Renamed renamed && renamed.from().equals(key.parent())) {
            return key.withParent(renamed.to(), key.parentColumns());
        }
        if (change instanceof SchemaChange.Altered altered && altered.name().equals(key.parent())) {
            return key.withParent(
                    key.parent(),
                    key.parentColumns().stream().map(altered::nameAfter).toList());
        }
        return key;
    }

    public TableDefinition withForeignKeys(List<ForeignKey> foreignKeys) {
        return new TableDefinition(name, columns, uniqueIndexes, foreignKeys, engine, collation, hashColumns);
    }
}
