package io.tarn.cdc.rows;

import io.tarn.cdc.schema.ForeignKey.Action;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.ForeignKeys.Link;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.Batch;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Does in the lake what InnoDB's foreign key actions did in the source, which MySQL before 9.6 does not log. It serves
 * one version of the job's tables.
 */
final class Cascades {
    private final Lane lane;
    private final Lane.Job job;
    private final Tables tables;
    private final IdentityHashMap<Link, List<Children>> childrenByLink = new IdentityHashMap<>();

    Cascades(Lane lane, Lane.Job job) {
        this.lane = lane;
        this.job = job;
        tables = job.tables();
    }

    void follow(SourceName parent, ParentRows parents) {
        forEachAction(parent, parents, this::act, this::giveUp);
    }

    /** For a change of which nothing is known. */
    void giveUp(SourceName parent) {
        tables.foreignKeys().toChildren(parent).forEach(this::giveUp);
    }

    /** Tells what {@link #follow} would do at its first level. */
    void foresee(SourceName parent, ParentRows parents, Consumer<Cascade> taker) {
        forEachAction(parent, parents, taker, _ -> {});
    }

    boolean canPassOn(Cascade cascade) {
        return !tables.foreignKeys().toChildren(cascade.link().child().name()).isEmpty();
    }

    private void forEachAction(
            SourceName parent, ParentRows parents, Consumer<Cascade> taker, Consumer<Link> impossible) {
        for (var link : tables.foreignKeys().toChildren(parent)) {
            var referenced = link.key().parentColumns();
            if (action(link, parents) == Action.NONE
                    || (!parents.areDeleted() && Collections.disjoint(referenced, parents.changed()))) {
                continue;
            }
            if (!parents.knowsAll(referenced)) {
                impossible.accept(link);
                continue;
            }
            var affected = parents.affected(referenced);
            if (affected.length > 0) {
                var children = children(link, parents);
                if (children == null) {
                    impossible.accept(link);
                } else {
                    spellOut(link, children, parents, affected, taker);
                }
            }
        }
    }

    private @Nullable Children children(Link link, ParentRows parents) {
        boolean copiesValues = !parents.areDeleted() && action(link, parents) == Action.CASCADE;
        for (var children : childrenByLink.computeIfAbsent(link, this::states)) {
            if (canReplay(link, children.target(), parents) && (!copiesValues || children.arePaddedAsParent())) {
                return children;
            }
        }
        return null;
    }

    private List<Children> states(Link link) {
        return tables.activeOf(link.child().name()).stream()
                .filter(target -> target.role() != Role.HISTORY)
                .flatMap(target -> Children.of(job, link, target).stream())
                .toList();
    }

    /**
     * On rows that may be newer than the event, a delete or SET NULL is still safe: a row that it hits wrongly has a
     * later event of its own. That does not hold for a row that an action moved, or for the next level down.
     */
    private boolean canReplay(Link link, Target state, ParentRows parents) {
        var standing = lane.standing(state);
        if (standing == Standing.EXACT && job.hasWholeTables()) {
            return true;
        }
        boolean isLast = tables.foreignKeys().descendants(state.source()).stream()
                .allMatch(table -> lane.targetsOf(table).isEmpty());
        return switch (standing) {
            case ELSEWHERE -> false;
            case EXACT -> isLast;
            case BLURRED ->
                isLast
                        && (action(link, parents) == Action.SET_NULL
                                ? Collections.disjoint(
                                        link.key().columns(), link.child().key())
                                : parents.areDeleted());
        };
    }

    private static void spellOut(
            Link link, Children children, ParentRows parents, int[] affected, Consumer<Cascade> taker) {
        var columns = link.key().columns();
        var after = parents.after();
        boolean setsNull = action(link, parents) == Action.SET_NULL;
        if (setsNull || after == null) {
            var sought = children.references(parents, parents.before(), affected);
            taker.accept(new Cascade(link, children, sought, setsNull ? columns : List.of(), null));
            return;
        }
        for (int row : affected) {
            // The other columns keep the child's own spelling.
            var changed = IntStream.range(0, columns.size())
                    .filter(column -> parents.differs(link.key().parentColumns().get(column), row))
                    .mapToObj(columns::get)
                    .toList();
            var sought = children.references(parents, parents.before(), row);
            taker.accept(new Cascade(link, children, sought, changed, children.references(parents, after, row)));
        }
    }

    private void act(Cascade cascade) {
        cascade.children().find(cascade.search(), cascade.sought(), rows -> act(cascade, rows));
    }

    private void act(Cascade cascade, Batch rows) {
        var state = cascade.children().target();
        var projection = cascade.search().projection();
        if (cascade.link().child().computedFrom(cascade.changed()).stream()
                .anyMatch(column -> projection.names().contains(column.name()))) {
            giveUp(cascade.link());
            return;
        }
        var outcome = cascade.applyTo(rows);
        var after = outcome.after();
        if (after == null || !projection.isKeyed() || !Collections.disjoint(cascade.changed(), projection.identity())) {
            lane.send(state, rows, Op.DELETE);
        }
        if (after != null) {
            lane.send(state, after, Op.UPDATE);
        }
        follow(state.source(), outcome);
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

    private static Action action(Link link, ParentRows parents) {
        return parents.areDeleted() ? link.key().onDelete() : link.key().onUpdate();
    }
}
