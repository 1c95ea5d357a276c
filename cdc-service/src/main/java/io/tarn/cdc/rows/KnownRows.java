package io.tarn.cdc.rows;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.tarn.cdc.table.History.Op;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.stream.MatchKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that one search finds for some values. They were fetched ahead, and follow the table's changes since. */
final class KnownRows {
    /** A row's object, its hash and its places in both maps. */
    private static final int BYTES_PER_ROW = 128;

    /** A mirror writes the values into its query, where text takes up to twelve times the room. */
    private static final int MOST_BYTES_PER_LOOKUP = 1 << 20;

    private final List<Field> fields;
    private final List<Field> matched;
    private final boolean keyed;
    private final MatchKeys valueKeys;
    private final MatchKeys rowKeys;
    private final RowHasher identities;
    private final Map<Object, Group> byValue = new HashMap<>();
    private final Map<HashValue128, Row> byIdentity = new HashMap<>();

    /** The rows with one value, in a ring that starts and ends here. */
    private static class Group {
        Group previous = this;
        Group next = this;
    }

    private static final class Row extends Group {
        final Batch batch;
        final int number;

        /** An earlier row with the same identity, in a table without a key. */
        @Nullable
        Row twin;

        Row(Batch batch, int number) {
            this.batch = batch;
            this.number = number;
        }
    }

    KnownRows(Search search) {
        fields = search.projection().fields();
        matched = search.matchedFields();
        keyed = search.projection().isKeyed();
        valueKeys = new MatchKeys(search.match(), matched);
        rowKeys = new MatchKeys(search.match(), fields);
        identities = new RowHasher(fields, search.projection().identity());
    }

    static long weigh(Batch rows) {
        return rows.byteSize() + (long) BYTES_PER_ROW * rows.size();
    }

    /** Returns those of the values that are new to it, a batch for each look-up. Their rows must then be {@linkplain #add added}. */
    List<Batch> cover(Batch values) {
        var fresh = new ArrayList<BatchBuilder>();
        for (int row = 0; row < values.size(); row++) {
            if (byValue.putIfAbsent(valueKeys.of(values, row), new Group()) == null) {
                if (fresh.isEmpty() || fresh.getLast().byteSize() >= MOST_BYTES_PER_LOOKUP) {
                    fresh.add(new BatchBuilder(matched, 1));
                }
                fresh.getLast().appendRow(values, row);
            }
        }
        return fresh.stream().map(BatchBuilder::build).toList();
    }

    void add(Batch rows) {
        for (int row = 0; row < rows.size(); row++) {
            add(rows, row);
        }
    }

    void follow(Batch rows, List<Op> ops) {
        for (int row = 0; row < rows.size(); row++) {
            boolean deletes = ops.get(row) == Op.DELETE;
            if (deletes || keyed) {
                remove(identities.hash(rows, row));
            }
            if (!deletes) {
                add(rows, row);
            }
        }
    }

    /** False, with nothing found, unless all the values are covered. The taker may change the table. */
    boolean find(Batch values, Consumer<Batch> taker) {
        var groups = new LinkedHashSet<Group>();
        for (int row = 0; row < values.size(); row++) {
            var group = byValue.get(valueKeys.of(values, row));
            if (group == null) {
                return false;
            }
            groups.add(group);
        }
        var found = new ArrayList<Row>();
        for (var group : groups) {
            for (var member = group.next; member instanceof Row row; member = row.next) {
                found.add(row);
            }
        }
        for (int next = 0; next < found.size(); ) {
            var page = new BatchBuilder(fields, Math.min(found.size() - next, Batch.FULL_ROWS));
            while (next < found.size() && page.size() < Batch.FULL_ROWS && page.byteSize() < Batch.FULL_BYTES) {
                var row = found.get(next++);
                page.appendRow(row.batch, row.number);
            }
            taker.accept(page.build());
        }
        return true;
    }

    /** Finds the rows of covered values, and leaves those with none. It no longer serves to {@link #follow} changes. */
    List<Batch> take(Batch values) {
        var pages = new ArrayList<Batch>();
        find(values, pages::add);
        for (int row = 0; row < values.size(); row++) {
            byValue.put(valueKeys.of(values, row), new Group());
        }
        return pages;
    }

    private void add(Batch rows, int number) {
        var group = byValue.get(rowKeys.of(rows, number));
        if (group != null) {
            var row = new Row(rows, number);
            row.next = group;
            row.previous = group.previous;
            row.previous.next = row;
            group.previous = row;
            row.twin = byIdentity.put(identities.hash(rows, number), row);
        }
    }

    private void remove(HashValue128 identity) {
        var row = byIdentity.remove(identity);
        if (row != null) {
            row.previous.next = row.next;
            row.next.previous = row.previous;
            if (row.twin != null) {
                byIdentity.put(identity, row.twin);
            }
        }
    }
}
