package io.tarn.writer.load;

import io.tarn.common.state.Sql;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

public final class PostgresLoads implements StagedLoads {
    private final Sql sql;

    public PostgresLoads(Sql sql) {
        this.sql = sql;
    }

    @Override
    public List<Entry> list(String stream) {
        return sql.query("SELECT id, stream_table, layout FROM staged_loads WHERE stream = $1", stream).stream()
                .map(row -> new Entry(row.getUUID(0), row.getInteger(1), row.getString(2)))
                .toList();
    }

    @Override
    public void save(String stream, Entry load) {
        sql.update("""
                INSERT INTO staged_loads (id, stream, stream_table, layout) VALUES ($1, $2, $3, $4)
                ON CONFLICT (id) DO UPDATE SET layout = excluded.layout""", load.id(), stream, load.table(), load.layout());
    }

    @Override
    public void remove(UUID load) {
        sql.update("DELETE FROM staged_loads WHERE id = $1", load);
    }

    @Override
    public SortedMap<Integer, String> markers(UUID load) {
        var markers = new TreeMap<Integer, String>();
        sql.query("SELECT number, marker FROM staged_chunks WHERE load = $1", load)
                .forEach(row -> markers.put(row.getInteger(0), row.getString(1)));
        return markers;
    }

    @Override
    public List<String> files(UUID load, int chunk) {
        return sql.query("SELECT files FROM staged_chunks WHERE load = $1 AND number = $2", load, chunk).stream()
                .flatMap(row -> Stream.of(row.getArrayOfStrings(0)))
                .toList();
    }

    @Override
    public void saveChunk(UUID load, Chunk chunk) {
        sql.update("""
                INSERT INTO staged_chunks (load, number, marker, files) VALUES ($1, $2, $3, $4)
                ON CONFLICT (load, number) DO UPDATE SET marker = excluded.marker, files = excluded.files""", load, chunk.number(), chunk.marker(), chunk.files().toArray(String[]::new));
    }

    @Override
    public void removeChunks(UUID load, int firstNumber) {
        sql.update("DELETE FROM staged_chunks WHERE load = $1 AND number >= $2", load, firstNumber);
    }
}
