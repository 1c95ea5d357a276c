package io.tarn.cdc.rows;

import io.tarn.cdc.table.History.Op;
import io.tarn.common.batch.Batch;
import io.tarn.common.stream.LakeStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Finds rows in the lake as the stream has left them: among those fetched ahead, or else by asking the writer. */
final class Lookups {
    private final Outbox outbox;
    private final LakeStream lake;
    private final Map<Integer, Map<Search, KnownRows>> known = new HashMap<>();

    Lookups(Outbox outbox, LakeStream lake) {
        this.outbox = outbox;
        this.lake = lake;
    }

    /** The rows have all of the lake's columns, but may have null in those that the search does not want. */
    void find(Search search, Batch values, Consumer<Batch> rows) {
        outbox.convert(search.table());
        var ahead = known.getOrDefault(search.table(), Map.of()).get(search);
        if (ahead == null || !ahead.find(values, rows)) {
            ask(search, values, rows);
        }
    }

    void ask(Search search, Batch values, Consumer<Batch> rows) {
        outbox.flush(search.table());
        lake.find(search.lookup(values), found -> rows.accept(search.widen(found)));
    }

    /** Where rows are kept that are fetched ahead. It hears of no change that was made before this call. */
    KnownRows known(Search search) {
        outbox.convert(search.table());
        return known.computeIfAbsent(search.table(), _ -> new HashMap<>()).computeIfAbsent(search, KnownRows::new);
    }

    void follow(int table, Batch rows, List<Op> ops) {
        known.getOrDefault(table, Map.of()).values().forEach(ahead -> ahead.follow(rows, ops));
    }

    void forget(int table) {
        known.remove(table);
    }

    void forgetAll() {
        known.clear();
    }
}
