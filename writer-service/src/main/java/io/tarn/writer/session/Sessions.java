package io.tarn.writer.session;

import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.cluster.Worker;
import io.tarn.common.state.Leases;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.table.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The one session of each stream. */
public final class Sessions implements Worker {
    private static final Duration QUIET_AFTER = Duration.ofSeconds(15);

    private final Destinations destinations;
    private final Surroundings around;
    private final Map<String, Slot> streams = new ConcurrentHashMap<>();
    private final Map<UUID, Session> open = new ConcurrentHashMap<>();

    /** Its fields are changed only on its lane. */
    private static final class Slot {
        final Lane lane = new Lane();
        long fence = Long.MIN_VALUE;

        @Nullable
        UUID id;

        volatile @Nullable Session session;
    }

    public Sessions(Destinations destinations) {
        this.destinations = destinations;
        around = destinations.lake();
    }

    public CompletableFuture<WriterEndpoints.Opened> open(WriterEndpoints.Open request) {
        var slot = streams.computeIfAbsent(request.stream(), _ -> new Slot());
        return slot.lane.submit(() -> {
            if (slot.id != null && open.containsKey(slot.id) && request.fence() < slot.fence) {
                throw Leases.fenced(request.stream());
            }
            if (slot.id != null && slot.session != null) {
                open.remove(slot.id);
                // A commit of the earlier session must have landed or failed before the catalog is read.
                slot.session.close().join();
            }
            var record = new StreamCatalog(around.bus(), request).load();
            slot.session = new Session(request, record, destinations.of(request.destination()));
            slot.id = UUID.randomUUID();
            slot.fence = request.fence();
            open.put(slot.id, slot.session);
            var tables = new HashMap<Integer, WriterEndpoints.StoredTable>();
            record.tables()
                    .forEach((number, table) -> tables.put(
                            number,
                            new WriterEndpoints.StoredTable(
                                    table.name(),
                                    Layout.unmappedIn(table.metadata().schema()) != null)));
            return new WriterEndpoints.Opened(slot.id, record.checkpoint(), record.state(), tables);
        });
    }

    /** Reads no table unless there is a load, so a stream whose tables are damaged can still be deleted. */
    public CompletableFuture<Nothing> dropLoads(WriterEndpoints.Open request) {
        return new Lane().run(() -> {
            if (!around.loads().list(request.stream()).isEmpty()) {
                var id = open(request).join().session();
                try {
                    get(id).dropLoads().join();
                } finally {
                    close(id).join();
                }
            }
        });
    }

    /** The stream's session, if it has one here. */
    public Optional<Session> running(String stream) {
        return Optional.ofNullable(streams.get(stream))
                .map(slot -> slot.session)
                .filter(session -> !session.hasEnded());
    }

    /** A session of no producer, which the caller closes. It holds no lease, since it changes no rows. */
    public Session forUpkeep(String stream) {
        return new Session(
                new WriterEndpoints.Open(stream, 0), around.bus().call(CatalogEndpoints.LOAD_STREAM, stream), around);
    }

    /** A failure ends its session, whose producer hears of it with its next message. */
    public CompletableFuture<Void> tendQuietOnes() {
        var since = Instant.now().minus(QUIET_AFTER);
        return CompletableFuture.allOf(open.values().stream()
                .map(session -> session.tendIfQuietSince(since))
                .toArray(CompletableFuture[]::new));
    }

    public Session get(UUID id) {
        var session = open.get(id);
        if (session == null) {
            throw Sequence.broken("the writer has no session " + id);
        }
        return session;
    }

    /** A session that has already ended is no error. */
    public CompletableFuture<Nothing> close(UUID id) {
        var session = open.remove(id);
        return session == null ? CompletableFuture.completedFuture(Nothing.NOTHING) : session.close();
    }

    @Override
    public Collection<String> names() {
        return streams.keySet().stream()
                .filter(stream -> running(stream).isPresent())
                .toList();
    }

    /** The producer opens the session. */
    @Override
    public void start(String stream) {}

    @Override
    public void stop(String stream) {
        var slot = streams.get(stream);
        if (slot != null) {
            slot.lane
                    .run(() -> Optional.ofNullable(slot.id)
                            .ifPresent(id -> close(id).join()))
                    .join();
        }
    }
}
