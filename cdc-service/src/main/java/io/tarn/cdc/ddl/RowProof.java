package io.tarn.cdc.ddl;

import io.tarn.cdc.ddl.ColumnEdits.Slot;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.common.batch.DataType;
import java.util.List;
import java.util.stream.IntStream;

/** Decides whether a change of columns leaves old rows in the lake as they are. */
record RowProof(LoggedStatement statement, TableDefinition before, TableDefinition after) {
    private static final String[] MAY_COPY = {
        "CHANGE",
        "CHECK",
        "CONVERT",
        "COPY",
        "ENFORCED",
        "ENGINE",
        "FORCE",
        "FOREIGN",
        "MODIFY",
        "ORDER",
        "PARTITION",
        "PARTITIONING",
        "PRIMARY"
    };

    boolean keepsUnmapped() {
        var words = new Words(statement);
        return isStrict() || (before.engine().equals(TableDefinition.INNODB) && !words.has(words.find(0, MAY_COPY)));
    }

    /** @param slots in the order of the new table's columns */
    boolean holdsFor(List<Slot> slots) {
        return IntStream.range(0, slots.size()).allMatch(index -> {
            var former = slots.get(index).former();
            var column = after.columns().get(index);
            return former == null ? column.defaultsToNull() : keepsNulls(former, column) && keepsValues(former, column);
        });
    }

    /** Even a strict ALTER turns null into a number for AUTO_INCREMENT, and into the time for TIMESTAMP. */
    private boolean keepsNulls(Column former, Column column) {
        if (column.autoIncrement() && (!former.autoIncrement() || former.nullable())) {
            return false;
        }
        return column.nullable()
                || !former.nullable()
                || (isStrict() && column.type().lakeType() != DataType.Primitive.TIMESTAMPTZ);
    }

    private boolean keepsValues(Column former, Column column) {
        return column.type().equals(former.type())
                || (column.type().keepsValuesOf(former.type(), isStrict())
                        && !SqlMode.PAD_CHAR_TO_FULL_LENGTH.isOn(statement)
                        && (after.computedFrom(List.of(column.name())).isEmpty()
                                || column.type().computesLike(former.type())));
    }

    boolean isStrict() {
        return SqlMode.isStrict(
                statement,
                before.engine().equals(TableDefinition.INNODB) && after.engine().equals(TableDefinition.INNODB));
    }
}
