package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.stream.WriterEndpoints.ChunkPlace;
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
    private final String destination;
    private final Opened opened;
    private final UUID session;
    private final Window window = new Window();

    /** A stream to Tarn's own lake. */
    public LakeStream(Bus bus, String stream, long fence) {
        this(bus, Route.WRITER, new WriterEndpoints.Open(stream, fence));
    }

    public LakeStream(Bus bus, Route route, WriterEndpoints.Open open) {
        this.bus = bus.stickingTo(route.at(WriterEndpoints.OPEN), open);
        this.route = route;
        destination = open.destination();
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
        return new Chunk(bus, placeOf(load, number));
    }

    public ChunkPlace placeOf(UUID load, int chunk) {
        return new ChunkPlace(route, destination, bus.instance(), session, load, chunk);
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

    /** One chunk of a load, written by one thread of any instance. A load's chunks go round all the writers. */
    public static final class Chunk {
        private final Window window = new Window();
        private final ChunkPlace place;
        private final Bus writer;

        public Chunk(Bus bus, ChunkPlace place) {
            this.place = place;
            var hosting = place.route().at(WriterEndpoints.HOST_CHUNK);
            var hosts = bus.instances(hosting);
            int home = hosts.indexOf(place.home());
            writer = bus.at(home < 0 ? place.home() : hosts.get((home + place.chunk()) % hosts.size()));
            if (!writer.instance().equals(place.home())) {
                writer.call(hosting, place);
            }
        }

        public void write(Batch batch) {
            window.send(sequence -> writer.request(
                    place.route().at(WriterEndpoints.CHUNK_ROWS),
                    new WriterEndpoints.ChunkRows(place.session(), place.load(), place.chunk(), sequence, batch)));
        }

        public void end(String marker) {
            window.call(sequence -> writer.request(
                    place.route().at(WriterEndpoints.CHUNK_END),
                    new WriterEndpoints.ChunkEnd(place.session(), place.load(), place.chunk(), sequence, marker)));
        }
    }
}
