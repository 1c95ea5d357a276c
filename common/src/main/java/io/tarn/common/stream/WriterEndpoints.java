package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.ConnectionSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The writer's side of a stream. A stream has one session at a time. After any failure the session is of no more
 * use: the producer opens a new one, and goes on from the last commit. {@link LakeStream} is the producer's side, and
 * a {@link Route} says which service answers.
 */
public final class WriterEndpoints {
    /** Ends the stream's earlier session, if any. */
    public static final Endpoint<Open, Opened> OPEN = Endpoint.slow("writer.open", Open::unit);
    /** Answers once applied. Several may be under way. */
    public static final Endpoint<Apply, Nothing> APPLY = Endpoint.slow("writer.apply");
    /** Answers with the commit's number. Tables that did not change get no snapshot. */
    public static final Endpoint<Commit, Long> COMMIT = Endpoint.slow("writer.commit");
    /** The answer's rows are fixed when the first page is made, whatever is applied between pages. */
    public static final Endpoint<Find, Page> FIND = Endpoint.slow("writer.find");
    /** Reads a table whole, as last committed, beside the stream. */
    public static final Endpoint<Scan, Page> SCAN = Endpoint.slow("writer.scan");

    public static final Endpoint<NextPage, Page> NEXT_PAGE = Endpoint.slow("writer.next-page");
    /** Drops all that is not committed or staged. */
    public static final Endpoint<UUID, Nothing> CLOSE = Endpoint.at("writer.close");

    /** Starts a load or takes it up again. Answers with the markers of its chunks 0, 1, 2 and so on up to the first gap, and drops later ones. */
    public static final Endpoint<Stage, List<String>> STAGE = Endpoint.slow("writer.stage");
    /** Chunks are written in parallel, beside the stream. */
    public static final Endpoint<ChunkRows, Nothing> CHUNK_ROWS = Endpoint.slow("writer.chunk-rows");
    /** Readies an instance other than the session's to take the rows and the end of one chunk. */
    public static final Endpoint<ChunkPlace, Nothing> HOST_CHUNK = Endpoint.at("writer.host-chunk");

    /** Answers once the chunk would survive a restart. */
    public static final Endpoint<ChunkEnd, Nothing> CHUNK_END = Endpoint.slow("writer.chunk-end");
    /** Ends the session and deletes the stream's unpublished loads. The fence must be new, so that no commit can still publish one. */
    public static final Endpoint<Open, Nothing> DROP_LOADS = Endpoint.slow("writer.drop-loads", Open::unit);

    /** The positions that these position delete files delete, by data file. */
    public static final Endpoint<Deletes, Map<String, RoaringBitmap>> READ_DELETES =
            Endpoint.slow("writer.read-deletes");

    /** Writes and deletes one small file in the warehouse. */
    public static final Endpoint<Nothing, Nothing> CHECK_WAREHOUSE = Endpoint.at("writer.check-warehouse");

    private WriterEndpoints() {}

    /**
     * @param fence the token of the producer's lease on the stream
     * @param destination the name of the connection that it writes to
     */
    public record Open(String stream, long fence, String destination) {
        public Open(String stream, long fence) {
            this(stream, fence, ConnectionSpec.LAKE);
        }

        Unit unit() {
            return Route.WRITER.unit(stream);
        }
    }

    /**
     * @param checkpoint as last committed; null before the first commit
     * @param state the entries of all commits so far
     * @param tables the stream's tables that exist in the catalog
     */
    public record Opened(
            UUID session, @Nullable String checkpoint, Map<String, String> state, Map<Integer, StoredTable> tables) {}

    public record Deletes(TableName table, List<DeleteFile> files) {}

    public record StoredTable(TableName name, boolean hasUnmapped) {}

    /** @param sequence counts a session's {@code Apply}, {@code Commit} and {@code Find} messages from 0 */
    public record Apply(UUID session, long sequence, List<Change> changes) {}

    /** @param loads those still under way; the commit drops the stream's other unpublished loads, with their files */
    public record Commit(UUID session, long sequence, Checkpoint checkpoint, Set<UUID> loads) {}

    public record Find(UUID session, long sequence, Lookup lookup) {}

    public record Scan(UUID session, int table) {}

    /** @param cursor present if more rows may follow */
    public record Page(Batch rows, @Nullable UUID cursor) {}

    public record NextPage(UUID session, UUID cursor) {}

    /** A table has one load at a time: staging another ends the earlier one. */
    public record Stage(UUID session, UUID load, int table, TableName name, TableShape shape) {}

    /** @param home the instance that has the session */
    public record ChunkPlace(Route route, String destination, String home, UUID session, UUID load, int chunk) {}

    /** @param sequence counts a chunk's {@code ChunkRows} and {@code ChunkEnd} messages from 0 */
    public record ChunkRows(UUID session, UUID load, int chunk, long sequence, Batch batch) {}

    /** @param marker whatever the producer needs to go on after this chunk */
    public record ChunkEnd(UUID session, UUID load, int chunk, long sequence, String marker) {}
}
