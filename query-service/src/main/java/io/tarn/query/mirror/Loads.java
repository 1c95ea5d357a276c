package io.tarn.query.mirror;

import io.tarn.common.bus.Nothing;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.Quote;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A stream's loads. Each fills a new store, whose rows have their chunk's number as their version. */
final class Loads {
    private static final int ROW_BITS = 36;

    private final Workshop shop;
    private final Ledger ledger;
    private final Map<UUID, Store> stores;
    private final Map<UUID, Load> staged = new ConcurrentHashMap<>();

    Loads(Workshop shop, Ledger ledger, Map<UUID, Store> earlier) {
        this.shop = shop;
        this.ledger = ledger;
        stores = new ConcurrentHashMap<>(earlier);
    }

    /** A load that is taken up again moves to a new store, out of reach of inserts that were under way. */
    List<String> stage(WriterEndpoints.Stage stage) {
        var store = shop.stores().create(stage.name(), Blueprint.of(stage.shape(), shop.options()));
        var earlier = stores.get(stage.load());
        var markers = earlier != null && earlier.blueprint().holdsSameRowsAs(store.blueprint())
                ? ledger.markers(stage.load())
                : List.<String>of();
        if (earlier != null && !markers.isEmpty()) {
            shop.server()
                    .execute("INSERT INTO %s (%s, %s) SELECT %2$s, %3$s FROM %s WHERE %3$s BETWEEN 1 AND %d"
                            .formatted(
                                    Quote.name(store.data()),
                                    store.blueprint().content(),
                                    Blueprint.VERSION,
                                    Quote.name(earlier.data()),
                                    markers.size()));
            store = new Store(store.data(), store.blueprint(), earlier.unmapped());
        }
        ledger.putLoad(stage.load(), store, markers.size());
        stores.put(stage.load(), store);
        staged.put(stage.load(), new Load(stage.load(), stage.name(), store));
        if (earlier != null) {
            shop.stores().discard(earlier);
        }
        return markers;
    }

    Load get(UUID id) {
        var load = staged.get(id);
        if (load == null) {
            throw Turns.broken("the load %s is not staged".formatted(id));
        }
        return load;
    }

    void keepOnly(Set<UUID> wanted) {
        var others = new HashMap<>(stores);
        others.keySet().removeAll(wanted);
        if (!others.isEmpty()) {
            ledger.removeLoads(others.keySet());
            others.forEach((id, store) -> {
                stores.remove(id);
                staged.remove(id);
                shop.stores().discard(store);
            });
        }
    }

    Stream<Store> stores() {
        return stores.values().stream();
    }

    final class Load {
        private final UUID id;
        private final TableName shownAs;
        private final Map<Integer, Chunk> chunks = new ConcurrentHashMap<>();
        private final MergePause merges;
        private volatile Store store;

        private Load(UUID id, TableName shownAs, Store store) {
            this.id = id;
            this.shownAs = shownAs;
            this.store = store;
            merges = new MergePause(shop.server(), store);
        }

        TableName shownAs() {
            return shownAs;
        }

        /** For when all its chunks have ended. */
        Store finish() {
            merges.end();
            return store;
        }

        CompletableFuture<Nothing> write(WriterEndpoints.ChunkRows rows) {
            var chunk = chunk(rows.chunk());
            return chunk.turns.take(rows.sequence(), () -> {
                var batch = rows.batch();
                if (batch.unmapped() != null && !store.unmapped()) {
                    store = new Store(store.data(), store.blueprint(), true);
                }
                chunk.inserts.addLoaded(batch, rows.chunk() + 1L, chunk.nextRow);
                chunk.nextRow += batch.size();
                return Nothing.NOTHING;
            });
        }

        CompletableFuture<Nothing> end(WriterEndpoints.ChunkEnd end) {
            var chunk = chunk(end.chunk());
            return chunk.turns.take(end.sequence(), () -> {
                chunk.inserts.finish();
                if (store.unmapped()) {
                    ledger.putLoad(id, store, Integer.MAX_VALUE);
                }
                ledger.putChunk(id, end.chunk(), end.marker());
                chunks.remove(end.chunk());
                return Nothing.NOTHING;
            });
        }

        private TableName nextInsertInto() {
            merges.beforeInsert();
            return store.data();
        }

        private Chunk chunk(int number) {
            return chunks.computeIfAbsent(
                    number,
                    _ -> new Chunk(number, new Inserts(shop, shownAs, store.blueprint(), this::nextInsertInto)));
        }
    }

    private static final class Chunk {
        final Turns turns = new Turns();
        final Inserts inserts;
        long nextRow;

        Chunk(int number, Inserts inserts) {
            this.inserts = inserts;
            nextRow = Long.MIN_VALUE + ((long) number << ROW_BITS);
        }
    }
}
