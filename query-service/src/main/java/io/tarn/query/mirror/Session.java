package io.tarn.query.mirror;

import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.MirrorOptions;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.common.stream.WriterEndpoints.Page;
import io.tarn.query.clickhouse.Connections;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session of a stream to ClickHouse. It starts by completing the last commit. */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final Definitions definitions;
    private final WriterEndpoints.Open stream;
    private final Optional<ConnectionSpec> connection;
    private final Turns turns = new Turns();
    private final StreamState state;
    private final Pages pages;
    private final WriterEndpoints.Opened opened;

    Session(ServiceContext services, Connections connections, WriterEndpoints.Open stream, MirrorOptions options) {
        definitions = services.definitions();
        this.stream = stream;
        connection = definitions.connection(stream.destination());
        var server = new Server(connections.named(stream.destination()), options.writeThreads());
        var ledger = new Ledger(services, stream);
        var owner = ledger.owner();
        var record = services.bus().call(CatalogEndpoints.LOAD_STREAM, stream.stream());
        var found = Recovery.run(server, ledger, owner, record.state());

        BiConsumer<TableName, String> warnings =
                (table, text) -> services.events().record(stream.stream(), Events.Level.WARNING, table.table(), text);
        // By the clock too, so that versions still grow after PostgreSQL was put back to an earlier state.
        long version = Math.max(found.version(), ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()));
        var shop = new Workshop(
                server,
                owner,
                options,
                new Stores(server, owner, warnings),
                new FarDates(() -> FarDates.areHeldBy(server), warnings),
                new AtomicLong(version));
        state = new StreamState(services, stream, shop, ledger, found, record.number());
        pages = new Pages(server, services.settings().home());

        var tables = new HashMap<Integer, WriterEndpoints.StoredTable>();
        found.entries()
                .forEach((number, entry) -> tables.put(
                        number,
                        new WriterEndpoints.StoredTable(
                                entry.name(), entry.store().unmapped())));
        opened = new WriterEndpoints.Opened(UUID.randomUUID(), record.checkpoint(), record.state(), tables);
    }

    WriterEndpoints.Opened opened() {
        return opened;
    }

    WriterEndpoints.Open stream() {
        return stream;
    }

    Loads loads() {
        return state.loads();
    }

    Pages pages() {
        return pages;
    }

    CompletableFuture<Nothing> apply(WriterEndpoints.Apply apply) {
        return turns.take(apply.sequence(), () -> {
            apply.changes().forEach(state::apply);
            return Nothing.NOTHING;
        });
    }

    CompletableFuture<Long> commit(WriterEndpoints.Commit commit) {
        return turns.take(commit.sequence(), () -> {
            if (!definitions.connection(stream.destination()).equals(connection)) {
                throw Turns.broken("the connection '%s' was edited".formatted(stream.destination()));
            }
            return state.commit(commit.checkpoint(), commit.loads());
        });
    }

    CompletableFuture<Page> find(WriterEndpoints.Find find) {
        return turns.take(
                find.sequence(),
                () -> state.table(find.lookup().table()).draft().find(find.lookup(), pages));
    }

    Page scan(int table) {
        return pages.scan(state.committedStore(table)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NOT_FOUND,
                        "the mirror has no table number %d. Wait for its load, or reload it.".formatted(table))));
    }

    /** Completes once none of the stream's messages is under way. */
    CompletableFuture<Nothing> close() {
        return turns.end(() -> {
            try {
                pages.close();
                state.close();
            } catch (RuntimeException failure) {
                LOG.debug("The next session of {} drops what this one left", stream.stream(), failure);
            }
        });
    }
}
