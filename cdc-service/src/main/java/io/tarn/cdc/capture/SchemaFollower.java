package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.ddl.SchemaChange;
import io.tarn.cdc.ddl.StatementReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.Vector;
import io.tarn.common.stream.Change;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies the binlog's statements to a job's definitions and lake tables: in place where that is exact, else by a reload. */
final class SchemaFollower {
    private static final Pattern ABOUT_A_DATABASE =
            Pattern.compile("\\b(DATABASE|SCHEMA)\\b", Pattern.CASE_INSENSITIVE);

    private final Workspace job;
    private final Tables tables;
    private final Lifecycle lifecycle;
    private final Loads loads;
    private final EmptyStarts emptyStarts;
    private final StatementReader statements;
    private final Set<Integer> renamedAway = new HashSet<>();

    SchemaFollower(Workspace job, Loads loads, EmptyStarts emptyStarts) {
        this.job = job;
        this.loads = loads;
        this.emptyStarts = emptyStarts;
        tables = job.tables();
        lifecycle = job.lifecycle();
        statements = new StatementReader(job.source().dialect());
    }

    void apply(LoggedStatement statement, BinlogReader stream) {
        renamedAway.clear();
        forgetDatabaseDefaults(statement);
        for (var change : statements.read(statement, tables::definition, tables::collationOf)) {
            if (change instanceof SchemaChange.Created created && changesNothing(created, stream.mark())) {
                continue;
            }
            var affected = tablesOf(change);
            if (!(change instanceof SchemaChange.Created)) {
                affected.forEach(table -> emptyStarts.checkUnchanged(table, stream.mark()));
            }
            affected.forEach(lifecycle::disturb);
            switch (change) {
                case SchemaChange.Created created -> create(created);
                case SchemaChange.Altered altered -> alter(altered);
                case SchemaChange.Renamed renamed -> rename(renamed.from(), renamed.to());
                case SchemaChange.Truncated truncated -> truncate(truncated.name(), stream);
                case SchemaChange.Dropped _, SchemaChange.DatabaseDropped _ -> affected.forEach(this::drop);
                // With only SELECT there is no telling which triggers or views lie behind the name.
                case SchemaChange.Written written ->
                    distrust(
                            table -> table.database().equals(written.name().database())
                                    || statement.usesDatabase().test(table.database()),
                            SchemaChange.Written.REASON);
                case SchemaChange.Untraceable _ -> distrust(_ -> true, SchemaChange.Written.REASON);
                case SchemaChange.Unknown unknown ->
                    lifecycle.redescribeWithDescendants(unknown.name(), unknown.reason());
            }
            if (change instanceof SchemaChange.Altered || change instanceof SchemaChange.Renamed) {
                tables.definitions().forEach(child -> tables.define(child.afterParentChange(change)));
            }
        }
    }

    /** For tables that may have changed in any way. */
    void distrust(Predicate<SourceName> suspect, String reason) {
        knownTables().stream().filter(suspect).forEach(table -> lifecycle.redescribeWithDescendants(table, reason));
        // Tables that the job does not know yet may be in a survey under way.
        if (job.selection().databases().stream().anyMatch(database -> suspect.test(new SourceName(database, "")))) {
            loads.startOver();
        }
    }

    /** Fails unless the table has the columns that its options name. */
    static Target fitOptions(Workspace job, Target target) {
        var definition = requireNonNull(job.tables().definition(target.source()));
        // gh-ost holds the name for the old table with a placeholder, which has none of its columns.
        if (!target.stored()
                && target.source().table().endsWith("_del")
                && !job.selection().isNamed(target.source(), target.choices().entry())) {
            return job.tables()
                    .put(target.with(target.choices()
                            .afterAlter(sameNames(definition.fields().stream()
                                    .map(Field::name)
                                    .toList()))));
        }
        job.tables().projection(target).checkColumnsExist();
        return target;
    }

    static Map<String, String> sameNames(List<String> columns) {
        return columns.stream().collect(toMap(name -> name, name -> name));
    }

    /** A false alarm only has the defaults read again. */
    private void forgetDatabaseDefaults(LoggedStatement statement) {
        if (ABOUT_A_DATABASE.matcher(statement.text()).find()) {
            var mentioned = (statement.defaultDatabase() + " " + statement.text()).toLowerCase(Locale.ROOT);
            job.selection().databases().stream()
                    .filter(database -> mentioned.contains(database.toLowerCase(Locale.ROOT)))
                    .forEach(database -> {
                        tables.setCollation(database, null);
                        loads.startOver();
                    });
        }
    }

    private List<SourceName> tablesOf(SchemaChange change) {
        return switch (change) {
            case SchemaChange.Created created -> List.of(created.name());
            case SchemaChange.Altered altered -> List.of(altered.name());
            case SchemaChange.Renamed renamed -> List.of(renamed.from(), renamed.to());
            case SchemaChange.Truncated truncated -> List.of(truncated.name());
            case SchemaChange.Dropped dropped -> List.of(dropped.name());
            case SchemaChange.Unknown unknown -> List.of(unknown.name());
            case SchemaChange.Written _, SchemaChange.Untraceable _ -> List.of();
            case SchemaChange.DatabaseDropped dropped ->
                knownTables().stream()
                        .filter(table -> table.database().equals(dropped.database()))
                        .toList();
        };
    }

    private List<SourceName> knownTables() {
        return Stream.concat(
                        tables.all().stream().map(Target::source),
                        tables.definitions().stream().map(TableDefinition::name))
                .distinct()
                .toList();
    }

    private boolean changesNothing(SchemaChange.Created created, long mark) {
        var table = created.name();
        boolean exists =
                tables.definition(table) != null || !tables.activeOf(table).isEmpty();
        return exists && (created.ifNotExists() || emptyStarts.isAhead(table, mark));
    }

    private void create(SchemaChange.Created created) {
        var table = created.name();
        drop(table);
        if (!job.selection().selects(table)) {
            return;
        }
        lifecycle.enrol(table);
        job.journal().schemaChanged(table, "It is new in the source.");
        var definition = created.definition();
        if (definition != null && (!created.ifNotExists() || job.knowsAllTables())) {
            tables.define(definition);
            // While an ancestor is unknown, so is what reaches the table through it.
            if (definition.foreignKeys().isEmpty() || canFollowActionsOn(table)) {
                tables.activeOf(table).stream()
                        .filter(target -> !target.stored())
                        .forEach(target -> lifecycle.startEmpty(fitOptions(job, target)));
            }
        }
        emptyStarts.startWaiting(false);
    }

    private boolean canFollowActionsOn(SourceName table) {
        var missing = CascadeNeeds.reconcile(job);
        var keys = tables.foreignKeys();
        return job.source().server().logsCascades()
                || keys.ancestors(List.of(table)).stream()
                        .noneMatch(ancestor -> missing.contains(ancestor)
                                || (!ancestor.equals(table)
                                        && keys.isChild(ancestor)
                                        && tables.activeOf(ancestor).stream()
                                                .anyMatch(target -> target.phase() != Phase.CURRENT)));
    }

    private void alter(SchemaChange.Altered altered) {
        var targets = tables.activeOf(altered.name());
        var before = targets.stream()
                .filter(target -> target.phase() == Phase.CURRENT)
                .collect(toMap(Target::id, tables::projection));
        job.outbox().flush();
        tables.define(altered.after());
        for (var unaltered : targets) {
            var target = tables.put(unaltered.with(unaltered.choices().afterAlter(altered.formerNames())));
            var earlier = before.get(target.id());
            if (earlier != null) {
                new Alteration(job, altered, target, earlier).apply();
            }
        }
    }

    private void rename(SourceName from, SourceName to) {
        var definition = tables.definition(from);
        job.outbox().flush();
        drop(to);
        tables.forget(from);
        if (definition != null) {
            tables.define(definition.renamed(to));
        }
        boolean selected = job.selection().selects(to);
        if (selected) {
            job.journal().schemaChanged(to, "It was renamed from %s.".formatted(from));
        }
        for (var target : tables.activeOf(from)) {
            if (selected || !target.isVisible()) {
                Edits.rechoose(job, lifecycle.rename(target, to));
            } else {
                lifecycle.retire(target, Phase.DROPPED);
                renamedAway.add(target.id());
            }
        }
        if (selected && tables.activeOf(to).stream().noneMatch(Target::isVisible)) {
            // A shadow table that was not copied has been swapped in, and the lake table stays the same one.
            tables.allOf(to).stream()
                    .filter(target -> renamedAway.contains(target.id()))
                    .findFirst()
                    .ifPresentOrElse(
                            replaced -> lifecycle.revive(replaced, "another table was renamed into its place"),
                            () -> lifecycle.enrol(to));
            emptyStarts.startWaiting(false);
        }
    }

    private void truncate(SourceName table, BinlogReader stream) {
        for (var target : tables.activeOf(table)) {
            if (target.phase() == Phase.CURRENT && target.role() == Role.HISTORY) {
                var nothing = new BatchBuilder(tables.projection(target).fields(), 1).build();
                nothing.columns().forEach(Vector::appendNull);
                job.outbox().sendHistory(target, nothing, List.of(Op.TRUNCATE), stream.moment());
            } else if (target.phase() == Phase.CURRENT) {
                job.outbox().send(new Change.Truncate(target.id()));
            }
        }
    }

    private void drop(SourceName table) {
        tables.activeOf(table).forEach(target -> lifecycle.retire(target, Phase.DROPPED));
        tables.forget(table);
    }
}
