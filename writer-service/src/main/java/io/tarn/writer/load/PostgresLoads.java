package io.tarn.writer.load;

import static java.util.Objects.requireNonNull;

import io.tarn.common.state.Leases;
import io.tarn.common.state.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

public final class PostgresLoads implements StagedLoads {
    private record Fence(String stream, long token) {}

    private final Sql sql;
    private final @Nullable Fence fence;

    public PostgresLoads(Sql sql) {
        this(sql, null);
    }

    private PostgresLoads(Sql sql, @Nullable Fence fence) {
        this.sql = sql;
        this.fence = fence;
    }

    @Override
    public StagedLoads fencedBy(String stream, long token) {
        return new PostgresLoads(sql, new Fence(stream, token));
    }

    @Override
    public List<Entry> list(String stream) {
        return sql.query("SELECT id, stream_table, layout FROM staged_loads WHERE stream = $1", stream).stream()
                .map(row -> new Entry(row.getUUID(0), row.getInteger(1), row.getString(2)))
                .toList();
    }

    @Override
    public void save(String stream, Entry load) {
        change("""
                INSERT INTO staged_loads (id, stream, stream_table, layout) SELECT $1, $2, $3, $4 WHERE EXISTS (TABLE allowed)
                ON CONFLICT (id) DO UPDATE SET layout = excluded.layout""", load.id(), stream, load.table(), load.layout());
    }

    @Override
    public void remove(UUID load) {
        change("DELETE FROM staged_loads WHERE id = $1 AND EXISTS (TABLE allowed)", load);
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
        change("""
                INSERT INTO staged_chunks (load, number, marker, files) SELECT $1, $2, $3, $4 WHERE EXISTS (TABLE allowed)
                ON CONFLICT (load, number) DO UPDATE SET marker = excluded.marker, files = excluded.files""", load, chunk.number(), chunk.marker(), chunk.files().toArray(String[]::new));
    }

    @Override
    public void removeChunks(UUID load, int firstNumber) {
        change(
                "DELETE FROM staged_chunks WHERE load = $1 AND number >= $2 AND EXISTS (TABLE allowed)",
                load,
                firstNumber);
    }

    /** A writer that was frozen must not touch what its successor stages. One statement, since loads make many. */
    private void change(String statement, Object... parameters) {
        var checked = """
                WITH allowed AS (SELECT WHERE $%1$d::text IS NULL
                  OR EXISTS (SELECT FROM leases WHERE name = $%1$d AND token = $%2$d FOR SHARE)),
                changed AS (%3$s) SELECT 1 FROM allowed""".formatted(parameters.length + 1, parameters.length + 2, statement);
        var all = Arrays.copyOf(parameters, parameters.length + 2);
        if (fence != null) {
            all[parameters.length] = fence.stream();
            all[parameters.length + 1] = fence.token();
        }
        if (sql.first(checked, all).isEmpty()) {
            throw Leases.fenced(requireNonNull(fence).stream());
        }
    }
}
