package io.tarn.catalog.outside;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.outside.Committer;
import io.tarn.common.outside.Committer.Update;
import io.tarn.common.outside.OutsideCatalog;
import io.tarn.common.outside.OutsideTable;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one commit has to do in an outside catalog. Each part looks before it acts and is atomic there, so anyone may
 * carry it out, at any time and however often, and each table still changes exactly once.
 *
 * @param behind the tables that the commit does not bring up to its checkpoint
 */
record Delivery(String connection, long number, List<OwnTable> dropped, List<Step> steps, Set<Integer> behind) {
    /** @param known tables that were loaded just now, by their UUID */
    void carryOut(OutsideCatalog catalog, Map<String, OutsideTable> known) {
        dropped.forEach(table -> drop(catalog, table));
        var renamed = steps.stream().filter(step -> isRenamed(catalog, step)).toList();
        var wanted = renamed.stream()
                .map(step -> catalog.identifier(step.table().name()))
                .collect(toSet());
        for (Step step : renamed) {
            if (wanted.contains(catalog.identifier(oldName(step)))) {
                move(catalog, step.table(), oldName(step), asideName(step));
            }
        }
        for (Step step : renamed) {
            move(catalog, step.table(), oldName(step), step.table().name());
            move(catalog, step.table(), asideName(step), step.table().name());
        }
        var updates = Lookups.sideBySide(steps, step -> {
                    var loaded = renamed.contains(step)
                            ? null
                            : known.get(step.table().uuid());
                    return createOrPrepare(catalog, step, loaded);
                })
                .stream()
                .flatMap(Optional::stream)
                .toList();
        if (updates.size() > 1 && catalog.write(Committer::hasMultiTableCommits)) {
            catalog.change(committer -> committer.update(updates));
        } else {
            Lookups.sideBySide(updates, update -> catalog.change(committer -> committer.update(List.of(update))));
        }
    }

    /** Its files stay if it is not where it was, since another engine may have renamed it. */
    static void drop(OutsideCatalog catalog, OwnTable table) {
        if (find(catalog, table, table.name()).isPresent()) {
            catalog.change(committer -> {
                committer.drop(catalog.identifier(table.name()));
                committer.files().deletePrefix(table.location() + "/");
            });
        }
    }

    private static Optional<Update> createOrPrepare(OutsideCatalog catalog, Step step, @Nullable OutsideTable loaded) {
        var name = step.table().name();
        var found = Optional.ofNullable(loaded).or(() -> catalog.load(name));
        if (step.base() == null && found.isEmpty()) {
            catalog.change(committer -> committer.create(catalog.identifier(name), step.creation()));
        }
        return found.filter(step.table()::is)
                .flatMap(table -> step.neededBy(table.metadata()).map(changes -> new Update(table, changes)));
    }

    /** Glue renames by making the one entry and then deleting the other, so both may be there. */
    private static void move(OutsideCatalog catalog, OwnTable table, TableName from, TableName to) {
        if (find(catalog, table, from).isEmpty()) {
            return;
        }
        if (find(catalog, table, to).isPresent()) {
            catalog.change(committer -> committer.drop(catalog.identifier(from)));
        } else {
            catalog.change(committer -> committer.rename(catalog.identifier(from), catalog.identifier(to)));
        }
    }

    /** A table that has had this commit may since have been given a name again that this commit takes from it. */
    private static Optional<OutsideTable> find(OutsideCatalog catalog, OwnTable table, TableName name) {
        return catalog.load(name)
                .filter(table::is)
                .filter(found ->
                        OwnTable.lastCommitOf(found.metadata()) <= table.lastCommit() || name.equals(table.name()));
    }

    private static boolean isRenamed(OutsideCatalog catalog, Step step) {
        return step.base() != null
                && !catalog.identifier(oldName(step))
                        .equals(catalog.identifier(step.table().name()));
    }

    private static TableName oldName(Step step) {
        return requireNonNull(step.base()).name();
    }

    /** For tables that swap names. */
    private static TableName asideName(Step step) {
        var name = step.table().name();
        return new TableName(
                name.connection(),
                name.namespace(),
                "tarn_" + step.table().uuid().replace("-", ""));
    }
}
