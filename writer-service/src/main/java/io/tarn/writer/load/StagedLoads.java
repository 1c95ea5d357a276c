package io.tarn.writer.load;

import java.util.List;
import java.util.SortedMap;
import java.util.UUID;

/** Where loads and their finished chunks are listed, so that they survive a restart. */
public interface StagedLoads {
    /** @param layout as {@link LoadCodec} writes it */
    record Entry(UUID id, int table, String layout) {}

    /** @param files as {@link LoadCodec} writes them */
    record Chunk(int number, String marker, List<String> files) {}

    /** The same lists, whose changes fail with {@code FENCED} once the stream's lease has a newer token. */
    StagedLoads fencedBy(String stream, long token);

    List<Entry> list(String stream);

    /** Adds the load, or replaces its layout. */
    void save(String stream, Entry load);

    /** With its chunks. */
    void remove(UUID load);

    /** Those of the finished chunks, by their numbers. */
    SortedMap<Integer, String> markers(UUID load);

    /** One chunk's, since a whole load's may not fit in memory. Empty if there is no such chunk. */
    List<String> files(UUID load, int chunk);

    /** Replaces a chunk with the same number. */
    void saveChunk(UUID load, Chunk chunk);

    void removeChunks(UUID load, int firstNumber);
}
