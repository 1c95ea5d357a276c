package io.tarn.query.mirror;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.json.Json;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Database;
import io.tarn.common.state.Leases;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.WriterEndpoints;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** What PostgreSQL knows of a mirror beside its commits: its mark, the last plan that was carried out, and its loads. */
final class Ledger {
    private final Database database;
    private final Leases leases;
    private final String stream;
    private final long fence;

    Ledger(ServiceContext services, WriterEndpoints.Open open) {
        database = services.database();
        leases = services.leases();
        stream = open.stream();
        fence = open.fence();
    }

    /** The mark of each stream that has one. */
    static Map<String, String> owners(Database database) {
        return database.query("SELECT stream, owner FROM mirror_streams").stream()
                .collect(toMap(row -> row.getString(0), row -> row.getString(1)));
    }

    Owner owner() {
        var row = database.first("""
                INSERT INTO mirror_streams (stream, owner) VALUES ($1, $2)
                ON CONFLICT (stream) DO UPDATE SET stream = $1 RETURNING owner""", stream, Stores.randomSuffix());
        return new Owner(stream, row.orElseThrow().getString(0), null);
    }

    boolean isDone(UUID plan) {
        return database.first("SELECT 1 FROM mirror_streams WHERE stream = $1 AND done = $2", stream, plan)
                .isPresent();
    }

    void markDone(UUID plan) {
        fenced(sql -> sql.update("UPDATE mirror_streams SET done = $2 WHERE stream = $1", stream, plan));
    }

    /** Fails with {@code FENCED} if the stream has a newer session. */
    void confirm() {
        fenced(_ -> 0);
    }

    Map<UUID, Store> loads() {
        return database.query("SELECT id, store FROM mirror_loads WHERE stream = $1", stream).stream()
                .collect(toMap(row -> row.getUUID(0), row -> Json.read(row.getString(1), Store.class)));
    }

    /** Those of the chunks 0, 1, 2 and so on, up to the first gap. */
    List<String> markers(UUID load) {
        var markers = new ArrayList<String>();
        for (var row :
                database.query("SELECT number, marker FROM mirror_chunks WHERE load = $1 ORDER BY number", load)) {
            if (row.getInteger(0) == markers.size()) {
                markers.add(row.getString(1));
            }
        }
        return markers;
    }

    /** @param chunks how many of the load's chunks the store has */
    void putLoad(UUID load, Store store, int chunks) {
        fenced(sql -> sql.update("""
                WITH later AS (DELETE FROM mirror_chunks WHERE load = $1 AND number >= $4)
                INSERT INTO mirror_loads VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET store = $3""", load, stream, Json.write(store), chunks));
    }

    void putChunk(UUID load, int number, String marker) {
        fenced(sql -> sql.update("INSERT INTO mirror_chunks VALUES ($1, $2, $3)", load, number, marker));
    }

    void removeLoads(Collection<UUID> loads) {
        fenced(sql -> sql.update("DELETE FROM mirror_loads WHERE id = ANY($1)", (Object) loads.toArray(UUID[]::new)));
    }

    private void fenced(Function<Sql, Integer> work) {
        database.transaction(sql -> {
            leases.check(sql, stream, fence);
            return work.apply(sql);
        });
    }
}
