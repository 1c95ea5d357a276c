package io.tarn.writer;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tarn.common.bus.Bus;
import io.tarn.common.cluster.OneProcess;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.commit.MetadataDraft;
import io.tarn.writer.index.IndexStore;
import io.tarn.writer.maintenance.Maintenance;
import io.tarn.writer.parquet.PageCache;
import io.tarn.writer.session.Destinations;
import io.tarn.writer.session.Surroundings;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.storage.WriterMetrics;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;

/** The writer on a real bus and a local warehouse, with a clock that tests move. */
final class TestLake implements AutoCloseable {
    final Path folder;
    final Warehouse warehouse;
    final MemoryCatalog catalog;
    final MemoryLoads loads = new MemoryLoads();
    final Set<Long> holds = ConcurrentHashMap.newKeySet();
    final Storage storage;
    final Bus bus;
    private final Maintenance maintenance;

    private final Vertx vertx = Vertx.vertx();
    private final List<Lane> maintenanceLanes = new ArrayList<>();
    private volatile Duration ahead = Duration.ZERO;

    TestLake(Path folder, long bufferBytes) {
        this.folder = folder;
        warehouse = Warehouse.open(WarehouseSettings.local(folder.resolve("lake")));
        catalog = new MemoryCatalog(warehouse);
        bus = new Bus(vertx);
        catalog.serve(bus);
        var budget = new MemoryBudget(bufferBytes);
        storage = new Storage(
                warehouse.io(),
                new IndexStore(folder.resolve("index")),
                new PageCache(64 << 20),
                budget,
                WriterMetrics.register(new SimpleMeterRegistry(), budget));
        maintenance = new Maintenance(
                storage, warehouse, () -> holds, () -> Instant.now().plus(ahead), this::newLane);
        vertx.deployVerticle(new WriterService(
                        new Destinations(new Surroundings(bus, warehouse, storage, loads, maintenance), connection -> {
                            throw new AssertionError("only the lake is written here, not " + connection);
                        }),
                        new OneProcess(_ -> 1)))
                .await();
    }

    LakeStream open() {
        return new LakeStream(bus, "stream", 1);
    }

    static long commit(LakeStream stream, UUID... loads) {
        return stream.commit(new Checkpoint("position", Map.of(), Set.of()), Set.of(loads));
    }

    void pass(Duration time) {
        ahead = ahead.plus(time);
    }

    void awaitMaintenance() {
        maintenance.deleteExpiredFiles().join();
        maintenanceLanes.forEach(lane -> lane.run(() -> {}).join());
    }

    private Lane newLane() {
        maintenanceLanes.add(new Lane());
        return maintenanceLanes.getLast();
    }

    Table table(int number) {
        return new BaseTable(new MetadataDraft(catalog.metadata(number), warehouse.io()), "table", _ -> {});
    }

    List<Path> filesIn(String subfolder) {
        try (var files = Files.walk(Files.createDirectories(folder.resolve(subfolder)))) {
            return files.filter(Files::isRegularFile).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        vertx.close().await();
        awaitMaintenance();
    }
}
