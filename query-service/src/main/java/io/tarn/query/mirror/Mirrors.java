package io.tarn.query.mirror;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.cluster.Worker;
import io.tarn.common.job.HeldTable;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.Connections;
import io.tarn.query.syntax.Guard;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the streams of jobs whose destination is ClickHouse, under the same contract as the lake's writer. */
public final class Mirrors implements Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Mirrors.class);

    private final ServiceContext services;
    private final Connections connections;
    private final Guard guard;
    private final Map<UUID, Session> sessions = new ConcurrentHashMap<>();

    public Mirrors(ServiceContext services, Connections connections, Guard guard) {
        this.services = services;
        this.connections = connections;
        this.guard = guard;
    }

    public void serve() {
        services.bus().serveBlocking(MirrorEndpoints.PREVIEW, asked -> Preview.of(services, connections, guard, asked));
        services.bus().serveBlocking(MirrorEndpoints.TABLES, this::tables);
        services.bus().serveBlocking(MirrorEndpoints.DROP_TABLES, this::dropTables);
        serveBlocking(WriterEndpoints.OPEN, this::open);
        serveBlocking(WriterEndpoints.DROP_LOADS, this::dropLoads);
        serveBlocking(
                WriterEndpoints.STAGE, stage -> session(stage.session()).loads().stage(stage));
        serveBlocking(WriterEndpoints.SCAN, scan -> session(scan.session()).scan(scan.table()));
        serveBlocking(
                WriterEndpoints.NEXT_PAGE,
                next -> session(next.session()).pages().next(next.cursor()));
        serve(WriterEndpoints.APPLY, apply -> session(apply.session()).apply(apply));
        serve(WriterEndpoints.COMMIT, commit -> session(commit.session()).commit(commit));
        serve(WriterEndpoints.FIND, find -> session(find.session()).find(find));
        serve(
                WriterEndpoints.CHUNK_ROWS,
                rows -> session(rows.session()).loads().get(rows.load()).write(rows));
        serve(
                WriterEndpoints.CHUNK_END,
                end -> session(end.session()).loads().get(end.load()).end(end));
        serve(WriterEndpoints.CLOSE, this::close);
    }

    @Override
    public Collection<String> names() {
        return sessions.values().stream()
                .map(session -> session.stream().stream())
                .distinct()
                .toList();
    }

    /** The job opens the session. */
    @Override
    public void start(String stream) {}

    @Override
    public void stop(String stream) {
        closeEarlier(new WriterEndpoints.Open(stream, Long.MAX_VALUE));
    }

    private WriterEndpoints.Opened open(WriterEndpoints.Open stream) {
        var options = services.definitions()
                .job(stream.stream().substring(JobEndpoints.stream("").length()))
                .map(job -> job.spec().mirror())
                .orElseThrow(() -> Turns.broken("'%s' is not a mirror any more".formatted(stream.stream())));
        closeEarlier(stream);
        var session = new Session(services, connections, stream, options);
        sessions.put(session.opened().session(), session);
        return session.opened();
    }

    /** A job can be deleted while its ClickHouse is out of reach. */
    private Nothing dropLoads(WriterEndpoints.Open stream) {
        closeEarlier(stream);
        var ledger = new Ledger(services, stream);
        ledger.removeLoads(ledger.loads().keySet());
        var state = services.bus()
                .call(CatalogEndpoints.LOAD_STREAM, stream.stream())
                .state();
        try {
            Recovery.run(server(stream), ledger, ledger.owner(), state);
        } catch (TarnException failure) {
            LOG.warn("Working tables of {} may be left in ClickHouse. {}", stream.stream(), failure.getMessage());
        }
        return Nothing.NOTHING;
    }

    private List<HeldTable> tables(WriterEndpoints.Open stream) {
        return made(stream).keySet().stream()
                .map(table -> HeldTable.whole(stream.destination(), table))
                .sorted(Comparator.comparing(HeldTable::table))
                .toList();
    }

    private Nothing dropTables(WriterEndpoints.Open stream) {
        var server = server(stream);
        made(stream).forEach((table, owner) -> server.drop(table, owner.cluster()));
        return Nothing.NOTHING;
    }

    private Map<TableName, Owner> made(WriterEndpoints.Open stream) {
        return server(stream).madeBy(new Ledger(services, stream).owner());
    }

    private Server server(WriterEndpoints.Open stream) {
        return new Server(connections.named(stream.destination()), 1);
    }

    /** The fence keeps them from committing, so one that hangs need not be waited for. */
    private void closeEarlier(WriterEndpoints.Open stream) {
        sessions.forEach((id, session) -> {
            if (session.stream().stream().equals(stream.stream())
                    && session.stream().fence() < stream.fence()) {
                var _ = close(id);
            }
        });
    }

    private CompletableFuture<Nothing> close(UUID id) {
        var session = sessions.remove(id);
        return session == null ? CompletableFuture.completedFuture(Nothing.NOTHING) : session.close();
    }

    private Session session(UUID id) {
        var session = sessions.get(id);
        if (session == null) {
            throw Turns.broken("the mirror has no session " + id);
        }
        return session;
    }

    private <Q, R> void serveBlocking(Endpoint<Q, R> endpoint, Function<Q, R> handler) {
        serve(
                endpoint,
                request -> CompletableFuture.supplyAsync(() -> handler.apply(request), Thread::startVirtualThread));
    }

    private <Q, R> void serve(Endpoint<Q, R> endpoint, Function<Q, CompletableFuture<R>> handler) {
        services.bus()
                .serve(
                        Route.MIRROR.at(endpoint),
                        request -> Future.fromCompletionStage(handler.apply(request))
                                .recover(failure -> Future.failedFuture(Turns.explain(failure))));
    }
}
