package io.tarn.cdc.capture;

import io.tarn.cdc.rows.Outbox;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Selection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.TableName;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Moves a job's lake tables from phase to phase, and tells the writer. */
public final class Lifecycle {
    private final Selection selection;
    private final Tables tables;
    private final Outbox outbox;
    private final Journal journal;
    private final Set<SourceName> disturbed = new HashSet<>();

    Lifecycle(Selection selection, Tables tables, Outbox outbox, Journal journal) {
        this.selection = selection;
        this.tables = tables;
        this.outbox = outbox;
        this.journal = journal;
    }

    /** Has the table loaded again, or stops the job if no load could make it right. */
    public void reload(Target target, String reason, boolean exactly) {
        if (target.stored()
                && (target.role() == Role.HISTORY || !selection.spec().takesSnapshots())) {
            throw new TarnException(
                    ErrorCode.CHANGE_NOT_REPLICABLE,
                    ("table %s cannot be kept exact: %s. A job in the mode %s cannot load a table again. Exclude the table,"
                                    + " or delete the job and make it again with 'existing: replace'.")
                            .formatted(
                                    target.source(),
                                    reason,
                                    Json.write(selection.spec().mode())));
        }
        if (target.phase() == Phase.CURRENT && target.isVisible()) {
            journal.warn(target.source(), "Loading it again: %s.".formatted(reason));
        }
        if (target.stored() || target.phase() == Phase.LOADING) {
            outbox.send(new Change.Freeze(target.id()));
        }
        disturbed.add(target.source());
        tables.put(target.waiting(reason, exactly));
    }

    void reloadAll(SourceName source, String reason, boolean exactly) {
        tables.activeOf(source).forEach(target -> reload(target, reason, exactly));
    }

    /** For a table that changed in an unknown way. */
    void redescribe(SourceName source, String reason) {
        disturb(source);
        reloadAll(source, reason, false);
        tables.forget(source);
    }

    /** For a selected table that was made, altered or dropped without a trace in the binlog. */
    public void describeAnew(SourceName source, String reason) {
        redescribe(source, reason);
        if (tables.activeOf(source).stream().noneMatch(Target::isVisible)) {
            enrol(source);
        }
    }

    /** For a table whose rows changed in an unknown way, which foreign keys may have passed on. */
    void redescribeWithDescendants(SourceName source, String reason) {
        tables.foreignKeys().descendants(source).forEach(descendant -> reloadAll(descendant, reason, false));
        redescribe(source, reason);
    }

    /** A statement has changed the table, so loads that replay its events must start again. */
    void disturb(SourceName source) {
        disturbed.add(source);
        Stream.concat(Stream.of(source), tables.foreignKeys().descendants(source).stream())
                .flatMap(table -> tables.activeOf(table).stream())
                .filter(target -> target.phase() == Phase.LOADING)
                .toList()
                .forEach(target -> reload(target, "%s changed during the load".formatted(source), false));
    }

    /** The tables that were disturbed since this set was last cleared. */
    Set<SourceName> disturbed() {
        return disturbed;
    }

    /** Gives a selected source table a lake table, which waits for its load. One that it had before is used again. */
    Target enrol(SourceName source) {
        var role = selection.role();
        return tables.allOf(source).stream()
                .filter(target -> target.phase() == Phase.LEFT
                        && role == Role.COPY
                        && selection.spec().takesSnapshots())
                .findFirst()
                .map(left -> revive(left, "the job selects it again"))
                .orElseGet(() ->
                        tables.add(role, source, selection.lakeName(source, role), selection.choices(source, null)));
    }

    Target revive(Target target, String reason) {
        reload(target.with(selection.choices(target.source(), target.choices())), reason, false);
        return tables.find(target.id()).orElseThrow();
    }

    void startEmpty(Target target) {
        var name = claimName(target);
        outbox.send(
                new Change.Create(target.id(), name, tables.projection(target).shape()));
        tables.put(target.named(target.source(), name).current(0));
    }

    void publish(Target target, long rows) {
        var name = claimName(target);
        outbox.send(new Change.Publish(target.id(), name));
        tables.put(target.named(target.source(), name).current(rows));
        if (target.isVisible()) {
            journal.info(target.source(), "Loaded %d rows.".formatted(rows));
        }
    }

    /** Gives the lake table the name that goes with its source's. */
    Target rename(Target target, SourceName source) {
        var name = claimName(target.named(source, target.name()));
        if (target.stored() && !name.equals(target.name())) {
            outbox.send(new Change.Rename(target.id(), name));
        }
        return tables.put(target.named(source, name));
    }

    void retire(Target target, Phase how) {
        if (target.phase() == Phase.LOADING) {
            outbox.send(new Change.Freeze(target.id()));
        }
        if (target.stored() && target.isVisible()) {
            if (how == Phase.DROPPED) {
                outbox.send(new Change.MarkDropped(target.id()));
            }
            journal.schemaChanged(
                    target.source(),
                    "%s. The lake keeps it as %s."
                            .formatted(
                                    how == Phase.DROPPED
                                            ? "It is gone from the source"
                                            : "The job no longer selects it",
                                    target.name()));
            tables.put(target.retired(how));
            return;
        }
        if (target.stored()) {
            outbox.send(new Change.Remove(target.id()));
        }
        tables.remove(target);
    }

    /** Moves aside a retired table that still has the name. */
    private TableName claimName(Target target) {
        var name = selection.lakeName(target.source(), target.role());
        for (var other : tables.allOf(target.source())) {
            if (other.id() != target.id()
                    && !other.phase().isActive()
                    && other.name().equals(name)) {
                var aside = new TableName(name.namespace(), "%s_tarn_dropped_%d".formatted(name.table(), other.id()));
                outbox.send(new Change.Rename(other.id(), aside));
                tables.put(other.named(other.source(), aside).retired(Phase.DROPPED));
                journal.info(
                        target.source(), "Its name is used again, so the earlier table is now %s.".formatted(aside));
            }
        }
        return name;
    }
}
