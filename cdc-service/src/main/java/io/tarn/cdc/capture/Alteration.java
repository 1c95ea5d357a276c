package io.tarn.cdc.capture;

import io.tarn.cdc.ddl.SchemaChange;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Role;
import io.tarn.cdc.table.Target;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.stream.Change;
import java.util.HashMap;
import java.util.Map;

/** What one ALTER TABLE means for one current lake table. */
final class Alteration {
    private final Workspace job;
    private final SchemaChange.Altered altered;
    private final Target target;
    private final Projection before;
    private final Projection after;

    Alteration(Workspace job, SchemaChange.Altered altered, Target target, Projection before) {
        this.job = job;
        this.altered = altered;
        this.target = target;
        this.before = before;
        after = job.tables().projection(target);
    }

    void apply() {
        var formerNames = new HashMap<String, String>();
        altered.formerNames().forEach((name, former) -> {
            if (after.names().contains(name) && before.names().contains(former)) {
                formerNames.put(name, former);
            }
        });
        after.shape().names().stream()
                .filter(name -> !after.names().contains(name))
                .forEach(added -> formerNames.put(added, added));
        // A history says what rows were at the time, so it does not mind that the statement changed them.
        boolean exact =
                target.role() == Role.HISTORY || (altered.keepsRows() && keepsValues() && keepsUnmapped(formerNames));
        if (!exact
                || !formerNames.entrySet().stream()
                        .allMatch(names -> typeOf(before, names.getValue()).widensTo(typeOf(after, names.getKey())))) {
            job.lifecycle().reload(target, "an ALTER TABLE changed its rows", false);
        } else if (!after.shape().equals(before.shape())
                || !formerNames.equals(SchemaFollower.sameNames(after.shape().names()))) {
            job.outbox().send(new Change.Alter(target.id(), after.shape(), formerNames));
        } else {
            return;
        }
        if (target.isVisible()) {
            job.journal().schemaChanged(target.source(), "Its columns are now %s.".formatted(after.names()));
        }
    }

    private boolean keepsValues() {
        return altered.formerNames().entrySet().stream()
                .allMatch(names -> after.continues(names.getKey(), before, names.getValue()));
    }

    /** Unmapped values are stored under their column's name, as text of its type. */
    private boolean keepsUnmapped(Map<String, String> formerNames) {
        return !job.outbox().hasUnmapped(target)
                || before.names().stream()
                        .filter(this::mayBeUnmapped)
                        .allMatch(name -> altered.keepsUnmapped()
                                && name.equals(formerNames.get(name))
                                && sourceType(before, name).equals(sourceType(after, name)));
    }

    private boolean mayBeUnmapped(String column) {
        var type = typeOf(before, column);
        return type == Primitive.DATE
                || type == Primitive.TIMESTAMP
                || type == Primitive.TIMESTAMPTZ
                || (type != Primitive.STRING && !before.isPlain(column));
    }

    private static Object sourceType(Projection projection, String column) {
        return projection
                .definition()
                .columns()
                .get(projection.definition().indexOf(column))
                .type();
    }

    private static DataType typeOf(Projection projection, String column) {
        return projection
                .shape()
                .fields()
                .get(projection.shape().names().indexOf(column))
                .type();
    }
}
