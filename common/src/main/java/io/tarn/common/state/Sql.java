package io.tarn.common.state;

import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs statements in Tarn's PostgreSQL, and waits for them. Parameters are written {@code $1}, {@code $2} and so on. */
public interface Sql {
    RowSet<Row> execute(String statement, @Nullable Object... parameters);

    default List<Row> query(String statement, @Nullable Object... parameters) {
        return execute(statement, parameters).stream().toList();
    }

    default Optional<Row> first(String statement, @Nullable Object... parameters) {
        return execute(statement, parameters).stream().findFirst();
    }

    /** @return how many rows it changed */
    default int update(String statement, @Nullable Object... parameters) {
        return execute(statement, parameters).rowCount();
    }

    static @Nullable Instant instant(Row row, int column) {
        var time = row.getOffsetDateTime(column);
        return time == null ? null : time.toInstant();
    }

    /** PostgreSQL's text cannot hold a NUL, and a message may quote a statement that does. */
    static String storable(String text, int longest) {
        return text.substring(0, Math.min(text.length(), longest)).replace('\0', ' ');
    }
}
