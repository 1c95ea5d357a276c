package io.tarn.writer.load;

import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.common.stream.WriterEndpoints.ChunkEnd;
import io.tarn.common.stream.WriterEndpoints.ChunkPlace;
import io.tarn.common.stream.WriterEndpoints.ChunkRows;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chunks that this instance writes for sessions of others. The session's own instance, its home, still chooses the
 * field ids and lists the finished chunks.
 */
public final class GuestChunks {
    private static final Logger LOG = LoggerFactory.getLogger(GuestChunks.class);

    /** Answers with the load's layout, as {@link LoadCodec} writes it. */
    private static final Endpoint<Fit, String> FIT = Endpoint.at("writer.fit-load");

    private static final Endpoint<Finished, Nothing> ADD = Endpoint.at("writer.add-chunk");

    /** @param batch one that the layout must be made to fit */
    private record Fit(ChunkPlace place, @Nullable Batch batch) {}

    private record Finished(ChunkPlace place, StagedLoads.Chunk chunk) {}

    private record Key(UUID session, UUID load, int chunk) {}

    private record Guest(ChunkPlace place, ChunkWriter writer) {}

    private final Bus bus;
    private final Function<String, Storage> storages;
    private final BiFunction<UUID, UUID, Load> ownLoads;
    private final Map<Key, Guest> guests = new ConcurrentHashMap<>();

    /**
     * @param storages by the connection that a stream writes to
     * @param ownLoads finds a load of this instance by its session and its id
     */
    public GuestChunks(Bus bus, Function<String, Storage> storages, BiFunction<UUID, UUID, Load> ownLoads) {
        this.bus = bus;
        this.storages = storages;
        this.ownLoads = ownLoads;
    }

    public void serve() {
        bus.serveBlocking(WriterEndpoints.HOST_CHUNK, this::host);
        bus.serveBlocking(FIT, fit -> {
            var load = ownLoad(fit.place());
            return LoadCodec.write(fit.batch() == null ? load.layout() : load.layoutFitting(fit.batch()));
        });
        bus.serveBlocking(ADD, finished -> {
            ownLoad(finished.place()).add(finished.chunk());
            return Nothing.NOTHING;
        });
    }

    /** Empty unless the chunk is a guest. */
    public Optional<CompletableFuture<Nothing>> write(ChunkRows rows) {
        return Optional.ofNullable(guests.get(new Key(rows.session(), rows.load(), rows.chunk())))
                .map(guest -> guest.writer().write(rows.sequence(), rows.batch()));
    }

    /** Empty unless the chunk is a guest. */
    public Optional<CompletableFuture<Nothing>> end(ChunkEnd end) {
        return Optional.ofNullable(guests.remove(new Key(end.session(), end.load(), end.chunk())))
                .map(guest -> guest.writer().end(end.sequence(), files -> {
                    var chunk = new StagedLoads.Chunk(end.chunk(), end.marker(), files);
                    bus.at(guest.place().home()).call(ADD, new Finished(guest.place(), chunk));
                    LOG.debug("Wrote chunk {} of load {} for another member", end.chunk(), end.load());
                }));
    }

    /** Frees the memory and files of chunks whose loads have ended. */
    public CompletableFuture<Void> dropAbandoned() {
        var checks = guests.entrySet().stream()
                .map(guest -> fit(guest.getValue().place(), null).onFailure(_ -> {
                    if (guests.remove(guest.getKey(), guest.getValue())) {
                        var _ = guest.getValue().writer().cancel();
                    }
                }))
                .toList();
        return Future.join(checks).<Void>mapEmpty().toCompletionStage().toCompletableFuture();
    }

    private Nothing host(ChunkPlace place) {
        var writer = new ChunkWriter(new HomeLayouts(place), storages.apply(place.destination()));
        guests.put(new Key(place.session(), place.load(), place.chunk()), new Guest(place, writer));
        return Nothing.NOTHING;
    }

    private Load ownLoad(ChunkPlace place) {
        var load = ownLoads.apply(place.session(), place.load());
        load.requireUnderWay();
        return load;
    }

    private Future<String> fit(ChunkPlace place, @Nullable Batch batch) {
        return bus.at(place.home()).request(FIT, new Fit(place, batch));
    }

    private final class HomeLayouts implements ChunkWriter.Layouts {
        private final ChunkPlace place;
        private Layout layout;

        HomeLayouts(ChunkPlace place) {
            this.place = place;
            layout = LoadCodec.readLayout(fit(place, null).await());
        }

        @Override
        public Layout layout() {
            return layout;
        }

        @Override
        public Layout layoutFitting(Batch batch) {
            if (batch.unmapped() != null && Layout.unmappedIn(layout.schema()) == null) {
                layout = LoadCodec.readLayout(fit(place, batch).await());
            }
            return layout;
        }
    }
}
