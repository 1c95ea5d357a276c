package io.tarn.writer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.index.IndexStore;
import io.tarn.writer.load.GuestChunks;
import io.tarn.writer.load.PostgresLoads;
import io.tarn.writer.maintenance.Maintenance;
import io.tarn.writer.parquet.PageCache;
import io.tarn.writer.request.TableRequests;
import io.tarn.writer.session.Destinations;
import io.tarn.writer.session.Failures;
import io.tarn.writer.session.Sessions;
import io.tarn.writer.session.Surroundings;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.storage.WriterMetrics;
import io.tarn.writer.table.DeleteFiles;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The only writer of Iceberg data: it turns streams of changes into files and commits, and keeps the tables tidy. */
public final class WriterService extends VerticleBase {
    private static final Duration LONGEST_STOP = Duration.ofSeconds(5);
    private static final Duration TEND_EVERY = Duration.ofSeconds(5);

    private final Destinations destinations;
    private final Surroundings around;
    private final Cluster cluster;
    private final Sessions sessions;
    private final GuestChunks guests;
    private Cluster.@Nullable Shift shift;

    public WriterService(ServiceContext services) {
        this(
                new Destinations(surroundings(services), new OutsideCatalogs(services.definitions())::get),
                services.cluster());
        Parallel.THREADS.execute(() -> WarmUp.run(around.storage()));
    }

    WriterService(Destinations destinations, Cluster cluster) {
        this.destinations = destinations;
        around = destinations.lake();
        this.cluster = cluster;
        sessions = new Sessions(destinations);
        guests = new GuestChunks(
                around.bus(),
                destination -> destinations.of(destination).storage(),
                (session, load) -> sessions.get(session).load(load));
    }

    @Override
    public Future<?> start() {
        serve(WriterEndpoints.OPEN, sessions::open);
        serve(WriterEndpoints.CLOSE, sessions::close);
        serve(WriterEndpoints.DROP_LOADS, sessions::dropLoads);
        serve(WriterEndpoints.APPLY, apply -> sessions.get(apply.session()).apply(apply));
        serve(WriterEndpoints.COMMIT, commit -> sessions.get(commit.session()).commit(commit));
        serve(WriterEndpoints.FIND, find -> sessions.get(find.session()).find(find));
        serve(WriterEndpoints.SCAN, scan -> sessions.get(scan.session()).scan(scan.table()));
        serve(WriterEndpoints.NEXT_PAGE, next -> sessions.get(next.session()).nextPage(next.cursor()));
        serve(WriterEndpoints.STAGE, stage -> sessions.get(stage.session()).stage(stage));
        serve(
                WriterEndpoints.CHUNK_ROWS,
                rows -> guests.write(rows)
                        .orElseGet(() -> sessions.get(rows.session())
                                .load(rows.load())
                                .write(rows.chunk(), rows.sequence(), rows.batch())));
        serve(
                WriterEndpoints.CHUNK_END,
                end -> guests.end(end)
                        .orElseGet(() -> sessions.get(end.session())
                                .load(end.load())
                                .end(end.chunk(), end.sequence(), end.marker())));
        guests.serve();
        around.bus().serveBlocking(WriterEndpoints.READ_DELETES, this::readDeletes);
        serve(WriterEndpoints.CHECK_WAREHOUSE, _ -> new Lane().run(this::checkWarehouse));

        new TableRequests(sessions, around, cluster).serve();
        shift = cluster.work(Route.WRITER.service(), sessions);
        repeat(guests::dropAbandoned);
        repeat(sessions::tendQuietOnes);
        repeat(destinations::deleteExpiredFiles);
        return Future.succeededFuture();
    }

    /** What a session leaves behind when time is up is an orphan for later. */
    @Override
    public Future<?> stop() {
        return Future.fromCompletionStage(requireNonNull(shift).end().toCompletionStage(), context)
                .timeout(LONGEST_STOP.toMillis(), TimeUnit.MILLISECONDS)
                .otherwiseEmpty();
    }

    /** The next round is counted from the end of this one, so none piles up. */
    private void repeat(Supplier<CompletableFuture<Void>> work) {
        vertx.setTimer(
                TEND_EVERY.toMillis(),
                _ -> Future.fromCompletionStage(work.get(), context).onComplete(_ -> repeat(work)));
    }

    private <Q, R> void serve(Endpoint<Q, R> endpoint, Function<Q, CompletableFuture<R>> handler) {
        around.bus()
                .serve(
                        endpoint,
                        request -> Future.fromCompletionStage(handler.apply(request))
                                .recover(failure -> Future.failedFuture(Failures.explain(failure))));
    }

    private Map<String, RoaringBitmap> readDeletes(WriterEndpoints.Deletes deletes) {
        var io = destinations.filesOf(deletes.table());
        var deleted = new HashMap<String, RoaringBitmap>();
        for (DeleteFile file : deletes.files()) {
            DeleteFiles.positions(file, io)
                    .forEach((dataFile, positions) ->
                            deleted.merge(dataFile, positions, (one, other) -> RoaringBitmap.or(one, other)));
        }
        return deleted;
    }

    private void checkWarehouse() {
        var io = around.storage().io();
        var location = "%s/check-%s".formatted(around.warehouse().location(), UUID.randomUUID());
        try (var out = io.newOutputFile(location).createOrOverwrite()) {
            out.write(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        io.deleteFile(location);
    }

    private static Surroundings surroundings(ServiceContext services) {
        long heap = Runtime.getRuntime().maxMemory();
        var budget = new MemoryBudget(heap / 4);
        var storage = new Storage(
                services.warehouse().io(),
                new IndexStore(services.settings().home().resolve("index")),
                new PageCache(heap / 16),
                budget,
                WriterMetrics.register(services.metrics(), budget));
        Supplier<Set<Long>> holds =
                () -> services.database().query("SELECT snapshot_id FROM snapshot_holds WHERE until > now()").stream()
                        .map(row -> row.getLong(0))
                        .collect(toSet());
        var maintenance = new Maintenance(storage, services.warehouse(), holds, InstantSource.system(), Lane::new);
        return new Surroundings(
                services.bus(), services.warehouse(), storage, new PostgresLoads(services.database()), maintenance);
    }
}
