package io.tarn.query.mirror;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A small table's rows, kept current from the stream. A query in ClickHouse takes milliseconds, which is too long for a
 * table whose parents are deleted all the time.
 */
final class RowsInMemory {
    static final int MOST_ROWS = 200_000;

    private static final long MOST_BYTES = 64 << 20;
    private static final int BYTES_PER_ENTRY = 130;

    private final Blueprint blueprint;
    private final RowHasher keys;
    private final Map<HashValue128, List<Row>> byKey = new HashMap<>();
    private final Map<List<String>, Index> indexes = new HashMap<>();
    private long bytes;

    private static final class Row {
        final Batch batch;
        final int number;
        boolean deleted;

        Row(Batch batch, int number) {
            this.batch = batch;
            this.number = number;
        }
    }

    /** Deleted rows stay in it until they are next come upon. */
    private record Index(Finder finder, Map<List<Object>, List<Row>> rows) {}

    RowsInMemory(Blueprint blueprint) {
        this.blueprint = blueprint;
        keys = new RowHasher(blueprint.columns().stream().map(Column::field).toList(), blueprint.key());
    }

    /** False once it has grown too large, and must be given up. */
    boolean apply(Batch batch, List<Operation> operations) {
        bytes += 2 * batch.byteSize() + (long) BYTES_PER_ENTRY * batch.columns().size();
        var added = new ArrayList<Row>();
        for (int number = 0; number < batch.size(); number++) {
            var equal = byKey.computeIfAbsent(keys.hash(batch, number), _ -> new ArrayList<>(1));
            if (operations.get(number) != Operation.INSERT && !equal.isEmpty()) {
                equal.removeLast().deleted = true;
            }
            if (operations.get(number) != Operation.DELETE) {
                equal.add(new Row(batch, number));
                added.add(equal.getLast());
            }
        }
        bytes += (long) BYTES_PER_ENTRY * batch.size();
        indexes.values().forEach(index -> add(index, added));
        return bytes <= MOST_BYTES;
    }

    /** Empty if the answer needs more than one page. */
    Optional<Batch> find(Lookup lookup) {
        var finder = new Finder(lookup, blueprint);
        var columns = lookup.match().stream()
                .flatMap(column -> Stream.of(
                        column.name(),
                        column.folding() == null ? "" : column.folding().collation()))
                .toList();
        var index = indexes.computeIfAbsent(columns, _ -> {
            var fresh = new Index(finder, new HashMap<>());
            add(fresh, byKey.values().stream().flatMap(List::stream).toList());
            return fresh;
        });
        var wanted = finder.wanted();
        var positions = wanted.stream().mapToInt(blueprint.columns()::indexOf).toArray();
        var out = new BatchBuilder(wanted.stream().map(Column::field).toList(), 0);
        for (var key : finder.sought()) {
            var rows = index.rows().getOrDefault(key, new ArrayList<>());
            rows.removeIf(row -> row.deleted);
            for (var row : rows) {
                for (int column = 0; column < positions.length; column++) {
                    out.appendFrom(
                            column,
                            row.batch,
                            positions[column],
                            wanted.get(column).name(),
                            row.number);
                }
                out.endRow();
                if (out.size() > Batch.FULL_ROWS || out.byteSize() > Batch.FULL_BYTES) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(out.build());
    }

    private void add(Index index, List<Row> rows) {
        var keysByBatch = new IdentityHashMap<Batch, IntFunction<List<Object>>>();
        for (var row : rows) {
            var key = keysByBatch
                    .computeIfAbsent(row.batch, batch -> index.finder().keys(batch, blueprint.columns()))
                    .apply(row.number);
            index.rows().computeIfAbsent(key, _ -> new ArrayList<>(1)).add(row);
        }
        bytes += (long) BYTES_PER_ENTRY * rows.size();
    }
}
