package io.tarn.cdc.capture;

import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.table.ForeignKeys;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.type.Collation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What the source says of some tables now.
 *
 * @param asked those with no definition do not exist
 * @param takenBefore a mark that no DDL in the definitions comes after
 */
record Survey(
        Set<SourceName> asked,
        Map<SourceName, TableDefinition> definitions,
        Map<SourceName, TableSize> sizes,
        Map<String, Collation> collations,
        long takenBefore) {

    /** Notes what is wanted, on the session's thread. The survey itself can be taken on any. */
    static Supplier<Survey> plan(Workspace job, Set<SourceName> missingAncestors, boolean discover) {
        var tables = job.tables();
        var settled = tables.in(Phase.CURRENT).stream().map(Target::source).collect(toSet());
        var enrolled = tables.selected().stream().map(Target::source).collect(toSet());
        var wanted = new HashSet<>(missingAncestors);
        tables.in(Phase.WAITING).forEach(target -> wanted.add(target.source()));
        tables.in(Phase.LOADING).forEach(target -> settled.add(target.source()));
        return () -> {
            var reader = new SchemaReader(job.source());
            if (discover) {
                job.selection().tablesIn(reader).stream()
                        .filter(table -> job.selection().selects(table) && !enrolled.contains(table))
                        .forEach(wanted::add);
            }
            return take(job, reader, wanted, settled);
        };
    }

    /**
     * Takes over what was found, except for tables that have changed since. Returns the lake tables that can be loaded.
     * The binlog must have been read up to {@link #takenBefore}.
     */
    List<Target> accept(Workspace job, Set<SourceName> disturbed) {
        var tables = job.tables();
        var newlyKnown = new ArrayList<SourceName>();
        collations.forEach(tables::setCollation);
        for (var table : asked.stream()
                .sorted(Comparator.comparing(SourceName::toString))
                .toList()) {
            if (disturbed.contains(table)) {
                continue;
            }
            var definition = definitions.get(table);
            var active = tables.activeOf(table);
            if (definition == null) {
                active.stream()
                        .filter(target -> target.phase() == Phase.WAITING)
                        .forEach(target -> job.lifecycle().retire(target, Phase.DROPPED));
                continue;
            }
            if (active.stream().allMatch(target -> target.phase() == Phase.WAITING)) {
                if (tables.definition(table) == null) {
                    newlyKnown.add(table);
                }
                tables.define(definition);
            }
            if (job.selection().selects(table) && active.stream().noneMatch(Target::isVisible)) {
                job.lifecycle().enrol(table);
            }
        }
        newlyKnown.forEach(table -> reloadWhatWasMissed(job, table));
        CascadeNeeds.reconcile(job);
        return tables.in(Phase.WAITING).stream()
                .filter(target -> definitions.containsKey(target.source()) && !disturbed.contains(target.source()))
                .filter(target ->
                        Collections.disjoint(tables.foreignKeys().ancestors(List.of(target.source())), disturbed))
                .map(target -> SchemaFollower.fitOptions(job, target))
                .toList();
    }

    /** Actions may have passed through the table unseen while its own foreign keys were unknown. */
    private static void reloadWhatWasMissed(Workspace job, SourceName table) {
        var keys = job.tables().foreignKeys();
        if (keys.isChild(table) && !job.source().server().logsCascades()) {
            keys.descendants(table).stream()
                    .flatMap(descendant -> job.tables().activeOf(descendant).stream())
                    .filter(target -> target.phase() != Phase.WAITING)
                    .toList()
                    .forEach(target -> job.lifecycle()
                            .reload(
                                    target,
                                    "foreign key actions may have reached it through %s".formatted(table),
                                    false));
        }
    }

    TableSize sizeOf(SourceName table) {
        return sizes.getOrDefault(table, TableSize.UNKNOWN);
    }

    private static Survey take(Workspace job, SchemaReader reader, Set<SourceName> wanted, Set<SourceName> settled) {
        var asked = new HashSet<SourceName>();
        var definitions = new HashMap<SourceName, TableDefinition>();
        boolean needsAncestors = job.worksOutCascades();
        for (var next = wanted; !next.isEmpty(); ) {
            asked.addAll(next);
            definitions.putAll(reader.describe(next));
            var ancestors =
                    needsAncestors ? new ForeignKeys(definitions.values()).ancestors(next) : Set.<SourceName>of();
            next = ancestors.stream()
                    .filter(table -> !asked.contains(table) && !settled.contains(table))
                    .collect(toSet());
        }
        var sizes = new HashMap<SourceName, TableSize>();
        definitions.keySet().stream()
                .map(SourceName::database)
                .distinct()
                .forEach(database -> sizes.putAll(reader.sizes(database)));
        var collations = new HashMap<String, Collation>();
        job.selection()
                .databases()
                .forEach(database ->
                        reader.collation(database).ifPresent(collation -> collations.put(database, collation)));
        return new Survey(
                asked,
                definitions,
                sizes,
                collations,
                job.readsBinlog() ? Position.head(job.source()).mark() : 0);
    }
}
