package io.tarn.cdc.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.binlog.RowsEvent;
import io.tarn.cdc.schema.ForeignKey.Action;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.ForeignKeys.Link;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Does in the lake what InnoDB's foreign key actions did in the source, which MySQL before 9.6 does not log. */
final class Cascades {
    private final Lane lane;
    private final Tables tables;
    private final Outbox outbox;
    private final Collations collations;
    private final boolean wholeTables;

    /** @param wholeTables whether the lake has all rows, and not just those that changed since the job began */
    Cascades(Lane lane, Tables tables, Outbox outbox, Collations collations, boolean wholeTables) {
        this.lane = lane;
        this.tables = tables;
        this.outbox = outbox;
        this.collations = collations;
        this.wholeTables = wholeTables;
    }

    void follow(RowsEvent event, TableDefinition parent, LoggedRows rows) {
        var columns = tables.foreignKeys().referencedColumns(parent.name()).stream()
                .mapToInt(parent::indexOf)
                .filter(index -> index >= 0)
                .toArray();
        var fields = Arrays.stream(columns).mapToObj(parent.fields()::get).toList();
        Predicate<String> known =
                name -> parent.indexOf(name) >= 0 && event.before().get(parent.indexOf(name));
        var deleted = new BatchBuilder(fields, 0);
        for (rows.start(event); rows.next(event); ) {
            if (event.kind() == RowsEvent.Kind.DELETE) {
                appendRow(columns, deleted, rows::appendBefore);
            } else if (Arrays.stream(columns).anyMatch(rows::changes)) {
                // One at a time, because a statement can move a row onto the key that another has just left.
                var before = appendRow(columns, new BatchBuilder(fields, 1), rows::appendBefore)
                        .build();
                var after = appendRow(columns, new BatchBuilder(fields, 1), rows::appendUpdated)
                        .build();
                var changed = Arrays.stream(columns)
                        .filter(rows::changes)
                        .mapToObj(column -> parent.columns().get(column).name())
                        .collect(toSet());
                follow(parent.name(), new ParentRows(fields, known, before, after, changed));
            }
        }
        if (deleted.size() > 0) {
            follow(
                    parent.name(),
                    columns.length == 0 ? null : new ParentRows(fields, known, deleted.build(), null, Set.of()));
        }
    }

    /** @param parents null if nothing is known of them */
    void follow(SourceName parent, @Nullable ParentRows parents) {
        for (var link : tables.foreignKeys().toChildren(parent)) {
            if (parents == null) {
                giveUp(link);
            } else {
                follow(link, parents);
            }
        }
    }

    private void follow(Link link, ParentRows parents) {
        var referenced = link.key().parentColumns();
        var after = parents.after();
        var action = after == null ? link.key().onDelete() : link.key().onUpdate();
        if (action == Action.NONE || (after != null && Collections.disjoint(referenced, parents.changed()))) {
            return;
        }
        if (!referenced.stream().allMatch(parents.known())) {
            giveUp(link);
            return;
        }
        var affected = parents.affected(referenced);
        if (affected.length == 0) {
            return;
        }
        var state = tables.activeOf(link.child().name()).stream()
                .filter(target -> target.role() != Role.HISTORY && canReplay(link, target, action, after == null))
                .findFirst()
                .orElse(null);
        var children = state == null ? null : new Children(outbox, collations, link, state, tables.projection(state));
        var fields = parents.fieldsNamed(referenced);
        var parent = requireNonNull(tables.definition(link.key().parent()));
        boolean copiesValues = after != null && action == Action.CASCADE;
        if (state == null
                || children == null
                || !children.canBeFound(fields, parent)
                || (copiesValues && !children.arePaddedAs(fields, parent))) {
            giveUp(link);
            return;
        }
        Function<Batch, Batch> asReferences = values -> children.asReferences(fields, values);
        var all = tables.projection(state).names();
        if (action == Action.SET_NULL) {
            children.find(
                    asReferences.apply(parents.select(parents.before(), referenced, affected)),
                    all,
                    rows -> update(link, state, rows, link.key().columns(), null));
        } else if (after == null) {
            children.find(
                    asReferences.apply(parents.select(parents.before(), referenced, affected)),
                    neededToDelete(link, state),
                    rows -> delete(state, rows));
        } else {
            for (int row : affected) {
                var moved = asReferences.apply(parents.select(after, referenced, row));
                // The other columns keep the child's own spelling.
                var changed = IntStream.range(0, referenced.size())
                        .filter(column -> parents.differs(List.of(referenced.get(column)), row))
                        .mapToObj(link.key().columns()::get)
                        .toList();
                children.find(
                        asReferences.apply(parents.select(parents.before(), referenced, row)),
                        all,
                        rows -> update(link, state, rows, changed, moved));
            }
        }
    }

    /**
     * On rows that may be newer than the event, a delete or SET NULL is still safe: a row that it hits wrongly has a
     * later event of its own. That does not hold for a row that an action moved, or for the next level down.
     */
    private boolean canReplay(Link link, Target state, Action action, boolean deletes) {
        var standing = lane.standing(state);
        if (standing == Standing.EXACT && wholeTables) {
            return true;
        }
        boolean isLast = tables.foreignKeys().descendants(state.source()).stream()
                .allMatch(table -> lane.targetsOf(table).isEmpty());
        return switch (standing) {
            case ELSEWHERE -> false;
            case EXACT -> isLast;
            case BLURRED ->
                isLast
                        && (action == Action.SET_NULL
                                ? Collections.disjoint(
                                        link.key().columns(), link.child().key())
                                : deletes);
        };
    }

    private List<String> neededToDelete(Link link, Target state) {
        var projection = tables.projection(state);
        var referenced = tables.foreignKeys().referencedColumns(state.source());
        boolean whole = lane.targetsOf(state.source()).size() > 1;
        return projection.names().stream()
                .filter(name -> whole
                        || projection.identity().contains(name)
                        || referenced.contains(name)
                        || link.key().columns().contains(name))
                .toList();
    }

    private void delete(Target state, Batch rows) {
        var projection = tables.projection(state);
        lane.send(state, rows, Collections.nCopies(rows.size(), Op.DELETE));
        follow(state.source(), new ParentRows(projection.fields(), projection::isPlain, rows, null, Set.of()));
    }

    /** @param reference the one row that holds the new values; null to set NULL */
    private void update(Link link, Target state, Batch rows, List<String> changed, @Nullable Batch reference) {
        var projection = tables.projection(state);
        if (link.child().computedFrom(changed).stream()
                .anyMatch(column -> projection.names().contains(column.name()))) {
            giveUp(link);
            return;
        }
        var out = new BatchBuilder(projection.fields(), rows.size());
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < projection.names().size(); column++) {
                var name = projection.names().get(column);
                if (!changed.contains(name)) {
                    out.appendFrom(column, rows, column, name, row);
                } else if (reference == null) {
                    out.column(column).appendNull();
                } else {
                    out.appendFrom(column, reference, link.key().columns().indexOf(name), name, 0);
                }
            }
            out.endRow();
        }
        var updated = out.build();
        if (!projection.isKeyed() || !Collections.disjoint(changed, projection.identity())) {
            lane.send(state, rows, Collections.nCopies(rows.size(), Op.DELETE));
        }
        lane.send(state, updated, Collections.nCopies(rows.size(), Op.UPDATE));
        follow(
                state.source(),
                new ParentRows(projection.fields(), projection::isPlain, rows, updated, Set.copyOf(changed)));
    }

    private void giveUp(Link link) {
        var reason = "foreign key '%s' of %s acted on rows that Tarn could not find"
                .formatted(link.key().name(), link.child().name());
        Stream.concat(
                        Stream.of(link.child().name()),
                        tables.foreignKeys().descendants(link.child().name()).stream())
                .filter(table -> !lane.targetsOf(table).isEmpty())
                .forEach(table -> lane.doubt(table, reason));
    }

    private interface ValueSource {
        void append(int column, BatchBuilder out, int outColumn);
    }

    private static BatchBuilder appendRow(int[] columns, BatchBuilder out, ValueSource values) {
        for (int index = 0; index < columns.length; index++) {
            values.append(columns[index], out, index);
        }
        out.endRow();
        return out;
    }
}
