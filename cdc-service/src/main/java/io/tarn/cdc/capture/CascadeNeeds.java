package io.tarn.cdc.capture;

import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.ForeignKeys;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Target;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a job must keep beyond its own tables to follow foreign key actions: the definition of every ancestor, and the
 * rows of every table that actions both reach and pass on.
 */
final class CascadeNeeds {
    private CascadeNeeds() {}

    /** Adds and removes what is kept, and returns the ancestors whose definitions are missing. */
    static Set<SourceName> reconcile(Workspace job) {
        var tables = job.tables();
        var own = tables.selected().stream().map(Target::source).collect(toSet());
        boolean follows = job.worksOutCascades();
        var ancestors = follows ? tables.foreignKeys().ancestors(own) : Set.<SourceName>of();
        var keys = tables.foreignKeys();
        Predicate<SourceName> needsState = table -> follows
                && job.hasWholeTables()
                && (keys.isChild(table) || tables.definition(table) == null)
                && (own.contains(table) ? job.selection().role() == Role.HISTORY : ancestors.contains(table));
        tables.all().stream()
                .filter(target -> !target.isVisible() && !needsState.test(target.source()))
                .forEach(target -> job.lifecycle().retire(target, Phase.LEFT));
        for (var definition : tables.definitions()) {
            if (!own.contains(definition.name()) && !ancestors.contains(definition.name())) {
                tables.forget(definition.name());
            } else if (needsState.test(definition.name())) {
                keepState(job, keys, definition, own.contains(definition.name()));
            }
        }
        return ancestors.stream()
                .filter(table -> tables.definition(table) == null)
                .collect(toSet());
    }

    /** @param whole whether to keep all columns, for a history, or only the keys */
    private static void keepState(Workspace job, ForeignKeys keys, TableDefinition table, boolean whole) {
        var columns = whole
                ? List.<String>of()
                : Stream.of(table.key(), keys.referringColumns(table.name()), keys.referencedColumns(table.name()))
                        .flatMap(Collection::stream)
                        .distinct()
                        .toList();
        var state = job.tables().activeOf(table.name()).stream()
                .filter(target -> !target.isVisible())
                .findFirst()
                .orElse(null);
        if (state == null) {
            var choices = job.tables().activeOf(table.name()).stream()
                    .map(Target::choices)
                    .findFirst()
                    .orElseGet(() -> job.selection().choices(table.name(), null));
            job.tables()
                    .add(
                            Role.CASCADE_STATE,
                            table.name(),
                            job.selection().lakeName(table.name(), Role.CASCADE_STATE),
                            choices.keeping(columns));
        } else if (state.choices().only().isEmpty() != whole
                || !state.choices().only().containsAll(columns)) {
            job.lifecycle().reload(state.with(state.choices().keeping(columns)), "its keys changed", false);
        }
    }
}
