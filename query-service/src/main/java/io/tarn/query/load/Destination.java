package io.tarn.query.load;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.run.Target;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the table that holds a load's rows from another of its name, by ClickHouse's UUID. */
record Destination(ClickHouse clickHouse, LoadSpec.Into into, Ledger.Pen pen) {
    /** Of a table that only passes rows on, and so loses none if it is made again. */
    private static final String KEEPS_NOTHING = "any";

    /** Fails if the table is missing, is not the one that has the rows written so far, or may have later ones. */
    void require(Progress progress) {
        var table = progress.route().table();
        var id = id(table).orElse(null);
        if (id == null && progress.rows() > 0) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "the table %s is gone, with the rows that this load wrote. Bring it back, or reset the load (`tarn reset`, or POST /loads/NAME/reset) to fill it anew."
                            .formatted(table));
        }
        if (id == null && !into.create()) {
            throw Target.missing(table);
        }
        if (progress.restore() != null) {
            goOnAfter(progress.restore(), table, id);
            return;
        }
        if (id == null || progress.rows() == 0 || id.equals(progress.targetId())) {
            return;
        }
        if (progress.targetId() != null && !id.equals(into.continueIn())) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "the table %s was made again or exchanged, so it may lack the rows that this load wrote. To go on in it as it is, set 'into.continue_in' to '%s'. To fill it anew, reset the load."
                            .formatted(table, id));
        }
        pen.noteTarget(id);
    }

    /** For the table that the first rows are about to go to. */
    void remember(TableName table) {
        id(table).ifPresent(pen::noteTarget);
    }

    /** A restore takes the progress back, and leaves the table with whatever was written after the backup. */
    private void goOnAfter(String restore, TableName table, @Nullable String id) {
        if (id != null) {
            if (!restore.equals(into.continueIn())) {
                throw new TarnException(
                        ErrorCode.POSITION_LOST,
                        "Tarn was restored from a backup, and the table %s was not. If this load ran after the backup, it would write records twice, or keep rows that its source has deleted. To fill the table anew, reset the load (`tarn reset`, or POST /loads/NAME/reset). To go on in it as it is, set 'into.continue_in' to '%s'."
                                .formatted(table, restore));
            }
            pen.noteTarget(id);
        }
        pen.forgetRestore();
    }

    private Optional<String> id(TableName table) {
        return clickHouse
                .rows("SELECT uuid, engine LIKE '%%MergeTree' FROM system.tables WHERE database = %s AND name = %s"
                        .formatted(Quote.text(table.namespace()), Quote.text(table.table())))
                .stream()
                .findFirst()
                .map(row -> row.get(1).asBoolean() ? row.get(0).asText() : KEEPS_NOTHING);
    }
}
