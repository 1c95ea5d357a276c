package io.tarn.query.silver;

import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.LakeStream;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Functions;
import io.tarn.query.clickhouse.Reply;
import io.tarn.query.clickhouse.RowBinary;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A silver layer's Iceberg table. The writer writes it, as the one table of the layer's stream. */
public final class SilverTable implements Target {
    private static final long KEY_CHECK_MILLIS = 10_000;

    private final Layer layer;
    private final ServiceContext services;
    private final ClickHouse clickHouse;
    private final Functions functions;
    private final GoldTables goldTables;
    private final String streamName;
    private @Nullable Session session;

    /** @param table its number in the stream */
    private record Session(LakeStream stream, int table, SilverColumns columns) {}

    public SilverTable(
            Layer layer, ServiceContext services, ClickHouse clickHouse, Functions functions, GoldTables goldTables) {
        this.layer = layer;
        this.services = services;
        this.clickHouse = clickHouse;
        this.functions = functions;
        this.goldTables = goldTables;
        streamName = Layer.stream(layer.name());
    }

    @Override
    public Optional<Mark> mark() {
        var stored = stored();
        return stored.checkpoint() == null || stored.tables().isEmpty()
                ? Optional.empty()
                : Optional.of(Json.read(stored.checkpoint(), Mark.class));
    }

    @Override
    public void checkOwnership() {
        var name = layer.table();
        if (goldTables.exists(name)
                || services.bus().call(CatalogEndpoints.LIST_TABLES, name.namespace()).stream()
                        .anyMatch(table -> table.name().equals(name.table()) && !streamName.equals(table.stream()))) {
            throw layer.tableIsTaken();
        }
    }

    @Override
    public void check(Inputs inputs) {
        var options = inputs.options();
        options.put("max_execution_time", Double.toString(KEY_CHECK_MILLIS / 1000.0));
        try {
            checkedColumns(inputs, options);
        } catch (TarnException failure) {
            // The build checks the key again, without a limit.
            if (failure.code() != ErrorCode.TIMED_OUT) {
                throw failure;
            }
        }
    }

    @Override
    public long rebuild(Inputs inputs) {
        close();
        checkOwnership();
        var columns = checkedColumns(inputs, inputs.options());
        var open = open(columns);
        return closingOnFailure(() -> {
            var load = UUID.randomUUID();
            open.stream().stage(load, open.table(), layer.table(), columns.shape());
            long rows = write(open.stream().chunk(load, 0), columns, inputs);
            open.stream()
                    .apply(List.of(
                            new Change.Adopt(open.table(), load), new Change.Publish(open.table(), layer.table())));
            commit(open, Mark.fresh(layer, inputs.marks()));
            return rows;
        });
    }

    @Override
    public long update(Inputs inputs, Mark old) {
        if (layer.spec().key().isEmpty()) {
            throw new NeedsRebuild("it has no key");
        }
        var branches = Branch.of(layer.query(), functions);
        var columns = columns(inputs);
        var query = Difference.query(layer.query(), branches, inputs, old, columns);
        return closingOnFailure(() -> {
            var open = declared(columns);
            long rows;
            try (var reply = read(query, inputs.stepOptions())) {
                rows = new KeyedChanges(open.stream(), open.table(), columns).applyAll(new RowBinary(reply));
            }
            commit(open, rows == 0 ? old.movedTo(inputs.marks()) : old.changedTo(inputs.marks()));
            return rows;
        });
    }

    @Override
    public void keep(Inputs inputs, Mark old) {
        closingOnFailure(() -> commit(declared(columns(inputs)), old.movedTo(inputs.marks())));
    }

    @Override
    public void close() {
        var open = session;
        session = null;
        if (open != null) {
            open.stream().close();
        }
    }

    private long write(LakeStream.Chunk chunk, SilverColumns columns, Inputs inputs) {
        long rows = 0;
        try (var reply =
                read("SELECT %s FROM (%s)".formatted(columns.sent(), inputs.pinned(layer.query())), inputs.options())) {
            var source = new RowBinary(reply);
            while (source.hasMore()) {
                var batch = columns.read(source, source::hasMore);
                chunk.write(batch);
                rows += batch.size();
            }
        }
        chunk.end("");
        return rows;
    }

    private SilverColumns checkedColumns(Inputs inputs, Map<String, String> options) {
        var columns = new SilverColumns(layer, inputs, clickHouse);
        new UniqueKey(layer, clickHouse, inputs.pinned(layer.query()), options).check(columns.hasOneIntegerKey());
        return columns;
    }

    /** They stay the same until an input's columns change, and that leads to a rebuild. */
    private SilverColumns columns(Inputs inputs) {
        return session == null ? new SilverColumns(layer, inputs, clickHouse) : session.columns();
    }

    private Session declared(SilverColumns columns) {
        if (session != null) {
            return session;
        }
        var open = open(columns);
        open.stream().apply(List.of(new Change.Declare(open.table(), columns.shape())));
        return open;
    }

    private Session open(SilverColumns columns) {
        var stream =
                new LakeStream(services.bus(), streamName, services.cluster().claim(LayerEndpoints.unit(layer.name())));
        var stored = stored();
        // A table that someone dropped takes its number with it.
        int table =
                stored.tables().keySet().stream().findFirst().orElse((int) (stored.number() % Integer.MAX_VALUE) + 1);
        session = new Session(stream, table, columns);
        return session;
    }

    private StreamRecord stored() {
        return services.bus().call(CatalogEndpoints.LOAD_STREAM, streamName);
    }

    private Reply read(String query, Map<String, String> options) {
        options.put("readonly", "2");
        options.put("default_format", "RowBinary");
        return clickHouse.open(query, options);
    }

    private static long commit(Session session, Mark mark) {
        return session.stream().commit(new Checkpoint(Json.write(mark), Map.of(), Set.of()), Set.of());
    }

    /** Closing drops all that was not committed. */
    private long closingOnFailure(LongSupplier work) {
        boolean done = false;
        try {
            long result = work.getAsLong();
            done = true;
            return result;
        } finally {
            if (!done) {
                close();
            }
        }
    }
}
