package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.stream.WriterEndpoints.Opened;
import io.tarn.common.stream.WriterEndpoints.Page;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** A producer's session with the writer. Its calls wait. One thread applies, finds and commits; any may stage and scan. */
public final class LakeStream implements AutoCloseable {
    private final Bus bus;
    private final Route route;
    private final Opened opened;
    private final UUID session;
    private final Window window = new Window();

    /** A stream to Tarn's own lake. */
    public LakeStream(Bus bus, String stream, long fence) {
        this(bus, Route.WRITER, new WriterEndpoints.Open(stream, fence));
    }

    public LakeStream(Bus bus, Route route, WriterEndpoints.Open open) {
        this.bus = bus;
        this.route = route;
        opened = call(WriterEndpoints.OPEN, open);
        session = opened.session();
    }

    public Opened opened() {
        return opened;
    }

    public void apply(List<Change> changes) {
        window.send(sequence -> request(WriterEndpoints.APPLY, new WriterEndpoints.Apply(session, sequence, changes)));
    }

    public long commit(Checkpoint checkpoint, Set<UUID> loads) {
        return window.call(sequence ->
                request(WriterEndpoints.COMMIT, new WriterEndpoints.Commit(session, sequence, checkpoint, loads)));
    }

    public void find(Lookup lookup, Consumer<Batch> rows) {
        readPages(
                window.call(
                        sequence -> request(WriterEndpoints.FIND, new WriterEndpoints.Find(session, sequence, lookup))),
                rows);
    }

    public void scan(int table, Consumer<Batch> rows) {
        readPages(call(WriterEndpoints.SCAN, new WriterEndpoints.Scan(session, table)), rows);
    }

    /** Returns the markers of the chunks that need not be written again. */
    public List<String> stage(UUID load, int table, TableName name, TableShape shape) {
        return call(WriterEndpoints.STAGE, new WriterEndpoints.Stage(session, load, table, name, shape));
    }

    public Chunk chunk(UUID load, int number) {
        return new Chunk(load, number);
    }

    @Override
    public void close() {
        call(WriterEndpoints.CLOSE, session);
    }

    private <Q, R> Future<R> request(Endpoint<Q, R> endpoint, Q message) {
        return bus.request(route.at(endpoint), message);
    }

    private <Q, R> R call(Endpoint<Q, R> endpoint, Q message) {
        return request(endpoint, message).await();
    }

    private void readPages(Page first, Consumer<Batch> rows) {
        var page = first;
        while (page != null) {
            var cursor = page.cursor();
            var next = cursor == null
                    ? null
                    : request(WriterEndpoints.NEXT_PAGE, new WriterEndpoints.NextPage(session, cursor));
            if (page.rows().size() > 0) {
                rows.accept(page.rows());
            }
            page = next == null ? null : next.await();
        }
    }

    /** One chunk of a load, written by one thread. */
    public final class Chunk {
        private final Window chunkWindow = new Window();
        private final UUID load;
        private final int number;

        private Chunk(UUID load, int number) {
            this.load = load;
            this.number = number;
        }

        public void write(Batch batch) {
            chunkWindow.send(sequence -> request(
                    WriterEndpoints.CHUNK_ROWS, new WriterEndpoints.ChunkRows(session, load, number, sequence, batch)));
        }

        public void end(String marker) {
            chunkWindow.call(sequence -> request(
                    WriterEndpoints.CHUNK_END, new WriterEndpoints.ChunkEnd(session, load, number, sequence, marker)));
        }
    }
}
