package io.tarn.query.mirror;

import static io.tarn.query.mirror.Blueprint.DELETED;
import static io.tarn.query.mirror.Blueprint.KEY;
import static io.tarn.query.mirror.Blueprint.ROW;
import static io.tarn.query.mirror.Blueprint.VERSION;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that brings a store's rows and its pending changes together.
 *
 * @param added columns that the store gets only with the next commit
 * @param pending null if there are no changes
 * @param since higher than any version in the store, and lower than any among the changes
 */
record RowQueries(Store store, List<Column> added, @Nullable TableName pending, long since) {
    /** The rows as the changes leave them, with the columns of {@link Blueprint#content}. */
    String current(@Nullable String condition) {
        var blueprint = store.blueprint();
        var wanted = "NOT " + DELETED + (condition == null ? "" : " AND " + condition);
        var stored = "SELECT %s FROM %s WHERE %s".formatted(blueprint.content(), data(" FINAL"), wanted);
        if (condition != null) {
            // FINAL reads every column of every row that the sorting key does not rule out.
            stored +=
                    " AND (%s) IN (SELECT %1$s FROM %s WHERE %s)".formatted(blueprint.identity(), data(""), condition);
        }
        if (pending == null) {
            return stored;
        }
        return "%s AND NOT %s UNION ALL SELECT %s FROM %s WHERE %s"
                .formatted(stored, isChanged(), blueprint.content(), outcome(), wanted);
    }

    /** Writes the changes to the store. Running it again, after all or part of it, changes nothing more. */
    String apply() {
        var blueprint = store.blueprint();
        var content = blueprint.content();
        if (blueprint.takesParts()) {
            return "ALTER TABLE %s ATTACH PARTITION tuple() FROM %s".formatted(Quote.name(store.data()), changes());
        }
        var insert = "INSERT INTO %s (%s, %s, %s) SELECT %2$s, "
                .formatted(Quote.name(store.data()), content, VERSION, DELETED);
        if (blueprint.kind() == Blueprint.Kind.REPEATING) {
            return insert + "%d, %s FROM %s WHERE %2$s = (%s < %1$d)".formatted(since, DELETED, outcome(), ROW);
        }
        var latest = insert + "%s, %s FROM %s".formatted(VERSION, DELETED, outcome());
        if (!blueprint.rowsMove()) {
            return latest;
        }
        return latest
                + " WHERE NOT %s UNION ALL SELECT %s, toInt64(%d), true FROM %s WHERE NOT %1$s AND %s < %3$d AND %s"
                        .formatted(DELETED, content, since, data(""), VERSION, isChanged());
    }

    /** The rows of the changed keys, each marked as deleted or not. */
    private String outcome() {
        if (store.blueprint().kind() != Blueprint.Kind.REPEATING) {
            return changes() + " FINAL";
        }
        // A delete takes the latest of the equal rows. So a row is gone if their number later falls below what it made
        // it.
        return """
                (SELECT * FROM (
                  SELECT *, min(_tarn_count) OVER (PARTITION BY %1$s ORDER BY %2$s DESC ROWS UNBOUNDED PRECEDING) < _tarn_count AS %3$s
                  FROM (
                    SELECT *, sum(_tarn_step) OVER (PARTITION BY %1$s ORDER BY %2$s ROWS UNBOUNDED PRECEDING) AS _tarn_count
                    FROM (
                      SELECT %4$s, 1 AS _tarn_step FROM %5$s WHERE %6$s AND %2$s < %7$d AND (NOT %3$s OR %8$s >= %7$d)
                      UNION ALL SELECT %4$s, if(%3$s, -1, 1) FROM %9$s)))
                WHERE _tarn_step = 1)""".formatted(
                KEY, ROW, DELETED, store.blueprint().content(), data(" FINAL"), isChanged(), since, VERSION, changes());
    }

    private String isChanged() {
        return "((%s) IN (SELECT %1$s FROM %s))".formatted(store.blueprint().identity(), changes());
    }

    private String changes() {
        return Quote.name(requireNonNull(pending));
    }

    private String data(String modifier) {
        var table = Quote.name(store.data()) + modifier;
        return added.isEmpty()
                ? table
                : added.stream()
                        .map(column -> "defaultValueOfTypeName(%s) AS %s"
                                .formatted(Quote.text(column.storedType()), column.quoted()))
                        .collect(joining(", ", "(SELECT *, ", " FROM " + table + ")"));
    }
}
