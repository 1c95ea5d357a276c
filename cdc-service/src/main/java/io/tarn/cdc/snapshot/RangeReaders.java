package io.tarn.cdc.snapshot;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.snapshot.TableRead.Marker;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Projection;
import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.WriterEndpoints;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the other instances of this service read key ranges of large tables. They send the rows straight to a writer. */
public final class RangeReaders {
    private static final Logger LOG = LoggerFactory.getLogger(RangeReaders.class);
    private static final Endpoint<Order, Receipt> READ = Endpoint.slow("cdc.read-range");

    /** @param server the identity of the one that the job follows */
    private record Order(
            ConnectionSpec.Mysql source,
            String server,
            boolean hasBinlog,
            Projection.Recipe table,
            RangePlan.Piece range,
            WriterEndpoints.ChunkPlace place) {}

    private record Receipt(Marker marker, boolean unmapped) {}

    private final Source source;
    private final Bus bus;
    private final Throttle throttle;
    private final boolean hasBinlog;
    private final Queue<RangePlan> plans = new ConcurrentLinkedQueue<>();
    private final Set<String> asked = ConcurrentHashMap.newKeySet();

    RangeReaders(Source source, Bus bus, Throttle throttle, boolean hasBinlog) {
        this.source = source;
        this.bus = bus;
        this.throttle = throttle;
        this.hasBinlog = hasBinlog;
        asked.add(bus.instance());
    }

    /** Decoding is heavy, so each order gets a platform thread. The jobs' throttles bound how many. */
    public static void serve(Vertx vertx, Bus bus) {
        bus.serve(
                READ,
                order -> Future.fromCompletionStage(CompletableFuture.supplyAsync(
                        () -> read(vertx, bus, order),
                        Thread.ofPlatform().daemon().name("snapshot")::start)));
    }

    void offer(RangePlan plan) {
        if (plan.hasSeveralPieces() && plan.read.destination instanceof TableRead.Shared) {
            plans.add(plan);
        }
    }

    /** The instances that have no work of this snapshot yet. Each is named once. */
    List<String> newReaders() {
        return plans.isEmpty()
                ? List.of()
                : bus.instances(READ).stream().filter(asked::add).toList();
    }

    /** A range that fails is not tried here instead: its reader may only be frozen, and write on. The session ends. */
    void keepBusy(String reader) throws InterruptedException {
        for (var next = plans.peek(); next != null; next = plans.peek()) {
            var plan = next;
            var range = plan.next();
            if (range == null) {
                plans.remove(plan);
            } else {
                throttle.takeTurn(reader, () -> order(reader, plan.read, range));
            }
        }
    }

    private void order(String reader, TableRead read, RangePlan.Piece range) {
        var destination = (TableRead.Shared) read.destination;
        var order = new Order(
                source.spec(),
                source.server().identity(),
                hasBinlog,
                read.projection.recipe(),
                range,
                destination.placeOf(range.number()));
        try {
            var receipt = bus.at(reader).call(READ, order);
            destination.noteWrittenElsewhere(receipt.marker().rows(), receipt.unmapped());
            read.count(receipt.marker().rows());
            read.ended(receipt.marker());
        } catch (RuntimeException e) {
            read.fail(e);
        }
    }

    private static Receipt read(Vertx vertx, Bus bus, Order order) {
        try (var source = Source.connect(vertx, order.source());
                var wire = RowReader.connect(source)) {
            if (!source.server().identity().equals(order.server())) {
                throw new TarnException(
                        ErrorCode.SOURCE_ERROR,
                        "two members reach different servers at %s. Name a host that is one server for all."
                                .formatted(order.source().host()));
            }
            var table = order.table();
            var chunk = new LakeStream.Chunk(bus, order.place());
            var rows = new AtomicLong();
            var unmapped = new AtomicBoolean();
            RowReader.read(
                    wire,
                    new Projection(table.definition(), table.choices(), table.role()),
                    order.range().condition(),
                    source.characterSets(),
                    Batch.FULL_ROWS,
                    () -> {},
                    batch -> {
                        chunk.write(batch);
                        rows.addAndGet(batch.size());
                        unmapped.compareAndSet(false, batch.unmapped() != null);
                    });
            var marker = new Marker(
                    order.range().upTo(),
                    rows.get(),
                    order.hasBinlog() ? Position.head(source).mark() : 0,
                    false);
            chunk.end(Json.write(marker));
            LOG.debug(
                    "Read chunk {} of {} for another member",
                    order.range().number(),
                    table.definition().name());
            return new Receipt(marker, unmapped.get());
        }
    }
}
