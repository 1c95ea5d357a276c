package io.tarn.writer;

import io.tarn.writer.load.StagedLoads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

final class MemoryLoads implements StagedLoads {
    private final Map<UUID, Entry> loads = new HashMap<>();
    private final Map<UUID, TreeMap<Integer, Chunk>> chunks = new HashMap<>();

    @Override
    public StagedLoads fencedBy(String stream, long token) {
        return this;
    }

    @Override
    public synchronized List<Entry> list(String stream) {
        return List.copyOf(loads.values());
    }

    @Override
    public synchronized void save(String stream, Entry load) {
        loads.put(load.id(), load);
        chunks.putIfAbsent(load.id(), new TreeMap<>());
    }

    @Override
    public synchronized void remove(UUID load) {
        loads.remove(load);
        chunks.remove(load);
    }

    @Override
    public synchronized SortedMap<Integer, String> markers(UUID load) {
        var markers = new TreeMap<Integer, String>();
        chunks.getOrDefault(load, new TreeMap<>()).forEach((number, chunk) -> markers.put(number, chunk.marker()));
        return markers;
    }

    @Override
    public synchronized List<String> files(UUID load, int number) {
        var chunk = chunks.getOrDefault(load, new TreeMap<>()).get(number);
        return chunk == null ? List.of() : chunk.files();
    }

    @Override
    public synchronized void saveChunk(UUID load, Chunk chunk) {
        chunks.get(load).put(chunk.number(), chunk);
    }

    @Override
    public synchronized void removeChunks(UUID load, int firstNumber) {
        chunks.get(load).tailMap(firstNumber).clear();
    }
}
