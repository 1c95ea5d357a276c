package io.tarn.query.sql;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.SqlEndpoints;
import io.tarn.common.query.SqlEndpoints.Part;
import io.tarn.common.state.Database;
import io.tarn.query.lake.Holds;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The queries under way, each on a virtual thread of its own. */
public final class RunningQueries {
    private static final int MOST = 100;

    private final Queries queries;
    private final Database database;
    private final Timer times;
    private final Map<UUID, Running> running = new ConcurrentHashMap<>();

    private record Running(Thread thread, Cursor cursor) {}

    public RunningQueries(Queries queries, Database database, MeterRegistry metrics) {
        this.database = database;
        this.queries = queries;
        times = Timer.builder("tarn.sql.query")
                .description("Queries through the API")
                .register(metrics);
        Gauge.builder("tarn.sql.running", running, Map::size)
                .description("Queries under way")
                .register(metrics);
    }

    public Future<Part> open(SqlEndpoints.Open open) {
        if (running.size() >= MOST) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE, "%d queries are running already. Try again shortly.".formatted(MOST));
        }
        var first = Promise.<Part>promise();
        var cursor = new Cursor(first);
        var thread = Thread.ofVirtual().unstarted(() -> times.record(() -> run(open, cursor)));
        running.put(open.id(), new Running(thread, cursor));
        thread.start();
        return first.future();
    }

    public Part next(UUID id) {
        var query = running.get(id);
        if (query == null) {
            throw Cursor.gone();
        }
        return query.cursor().next();
    }

    public Future<Nothing> cancel(UUID id) {
        var query = running.remove(id);
        if (query != null) {
            query.thread().interrupt();
        }
        return Future.succeededFuture(Nothing.NOTHING);
    }

    private void run(SqlEndpoints.Open open, Cursor cursor) {
        try (var read = new LongRead(
                        new Holds(database, "query/" + open.id()),
                        open.request().timeout().duration());
                var answer = queries.start(open.request(), read)) {
            var reply = answer.reply();
            cursor.describe(answer);
            switch (open.request().format()) {
                case JSON -> JsonText.copyAsDocument(reply, answer.snapshots(), answer.warnings(), cursor);
                case JSONL -> JsonText.copyLines(reply, cursor);
                case CSV, PARQUET -> reply.transferTo(cursor);
            }
            cursor.finish();
        } catch (Throwable failure) {
            cursor.fail(running.containsKey(open.id()) ? failure : Cursor.gone());
        } finally {
            running.remove(open.id());
        }
    }
}
