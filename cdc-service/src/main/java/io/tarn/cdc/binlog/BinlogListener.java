package io.tarn.cdc.binlog;

import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.schema.SourceName;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Hears what committed transactions did, in the order of their commits. */
public interface BinlogListener {
    BinlogListener DEAF = ofRows(_ -> {});

    static BinlogListener ofRows(Consumer<RowsEvent> rows) {
        return new BinlogListener() {
            @Override
            public void rows(RowsEvent event) {
                rows.accept(event);
            }

            @Override
            public void statement(LoggedStatement statement) {}

            @Override
            public void unreliable(Predicate<SourceName> tables, String reason) {}
        };
    }

    void rows(RowsEvent event);

    /** DDL, or DML that was logged as text. */
    void statement(LoggedStatement statement);

    /** These tables may differ from what their row events have said. */
    void unreliable(Predicate<SourceName> tables, String reason);
}
