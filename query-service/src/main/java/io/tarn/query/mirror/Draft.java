package io.tarn.query.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A store, with the changes that the stream has made to it since the last commit. They wait in a table of their own. */
final class Draft {
    private final Workshop shop;
    private final TableName shownAs;
    private final List<Column> added = new ArrayList<>();
    private Store store;
    private Inserts inserts;
    private @Nullable TableName pending;
    /** 0 while there are no changes. */
    private long since;

    private long deadRows;

    Draft(Workshop shop, TableName shownAs, Store store) {
        this.shop = shop;
        this.shownAs = shownAs;
        this.store = store;
        inserts = newInserts();
    }

    Store store() {
        return store;
    }

    Inserts inserts() {
        return inserts;
    }

    /** How many of the changes leave a row behind that is only marked as deleted. */
    long deadRows() {
        return deadRows;
    }

    void add(Batch batch, List<Operation> operations) {
        if (since == 0) {
            since = shop.versions().incrementAndGet();
        }
        long first = shop.versions().getAndAdd(batch.size()) + 1;
        inserts.addChanges(batch, operations, first);
        deadRows += store.blueprint().layout().orderBy() == null
                        && store.blueprint().layout().partitionBy() == null
                ? Collections.frequency(operations, Operation.DELETE)
                : batch.size();
        if (batch.unmapped() != null) {
            store = new Store(store.data(), store.blueprint(), true);
        }
    }

    WriterEndpoints.Page find(Lookup lookup, Pages pages) {
        return pages.find(queries(), lookup);
    }

    /** Writes what is still in memory. */
    private RowQueries queries() {
        inserts.finish();
        return new RowQueries(store, List.copyOf(added), since == 0 ? null : pending, since);
    }

    /** Takes a blueprint that this one {@linkplain Blueprint#canGrowInto can grow into}. */
    void grow(Blueprint blueprint) {
        inserts.finish();
        var more = new ArrayList<>(blueprint.columns());
        more.removeAll(store.blueprint().columns());
        if (pending != null && !more.isEmpty()) {
            shop.server().execute(addColumns(pending, null, more));
        }
        added.addAll(more);
        store = new Store(store.data(), blueprint, store.unmapped());
        inserts = newInserts();
    }

    /** Fills an empty store with the rows as they are now. ClickHouse copies them by itself. */
    Store copyTo(Store copied, Map<String, String> formerNames) {
        var blueprint = copied.blueprint();
        var copy = new Copy().set(Unmapped.COLUMN, Unmapped.COLUMN).numberingRows(blueprint);
        for (var column : blueprint.columns()) {
            Optional.ofNullable(formerNames.get(column.name()))
                    .flatMap(store.blueprint()::column)
                    .ifPresent(former -> copy.convert(
                            column, former.original(), former.wire().name()));
        }
        var statement = copy.statement(copied.data(), "(" + queries().current(null) + ")");
        copy.run(shownAs, () -> shop.server().execute(statement));
        return new Store(copied.data(), copied.blueprint(), store.unmapped());
    }

    /** What ClickHouse must do once the changes are committed. */
    List<String> statements() {
        inserts.finish();
        var statements = new ArrayList<String>();
        if (!added.isEmpty()) {
            statements.add(addColumns(store.data(), store.cluster(), added));
        }
        if (since != 0) {
            statements.add(new RowQueries(store, List.of(), pending, since).apply());
        }
        return statements;
    }

    /** For when the statements have run, and will not run again. */
    void applied() {
        if (since != 0) {
            shop.server().execute("TRUNCATE TABLE " + Quote.name(requireNonNull(pending)));
        }
        since = 0;
        deadRows = 0;
        added.clear();
    }

    void discard() {
        shop.stores().discard(store);
        if (pending != null) {
            shop.stores().discardPending(pending);
        }
    }

    private Inserts newInserts() {
        return new Inserts(shop, shownAs, store.blueprint(), () -> {
            if (pending == null) {
                pending = shop.stores().createPending(shownAs, store.blueprint());
            }
            return pending;
        });
    }

    private static String addColumns(TableName table, @Nullable String cluster, List<Column> columns) {
        return columns.stream()
                .map(column -> " ADD COLUMN IF NOT EXISTS " + column.definition())
                .collect(joining(",", "ALTER TABLE " + Quote.name(table) + NewTable.onCluster(cluster), ""));
    }
}
