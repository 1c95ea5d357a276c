package io.tarn.query.load;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Sql;
import io.tarn.query.load.Progress.Pending;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.s3.LoadedObjects;
import io.tarn.query.load.type.ColumnType;
import io.vertx.sqlclient.Row;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A load's progress in PostgreSQL. */
record Ledger(ServiceContext services, String load) {
    private static final int KEPT_RUNS = 1_000;

    Optional<Progress> read() {
        return services.database()
                .first("SELECT * FROM load_progress WHERE name = $1", load)
                .map(Ledger::progress);
    }

    /** Newest first. */
    List<LoadStatus.Run> runs(int limit) {
        return services
                .database()
                .query("SELECT run FROM load_runs WHERE name = $1 ORDER BY id DESC LIMIT $2", load, (long) limit)
                .stream()
                .map(row -> Json.read(row.getString(0), LoadStatus.Run.class))
                .toList();
    }

    void forget() {
        services.database().update("DELETE FROM load_progress WHERE name = $1", load);
    }

    /** Fences off whoever wrote before. */
    Pen claim() {
        return new Pen(this, services.cluster().claim(LoadEndpoints.unit(load)));
    }

    /** The right to write, for as long as no one else has claimed it. */
    record Pen(Ledger ledger, long token) {
        void startAfresh(Route route) {
            var id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
            write(sql -> {
                sql.update("DELETE FROM load_progress WHERE name = $1", ledger.load);
                sql.update(
                        "INSERT INTO load_progress (name, id, route) VALUES ($1, $2, $3)",
                        ledger.load,
                        id,
                        Json.write(route));
            });
        }

        void moveTo(Position position) {
            write(sql -> sql.update(
                    "UPDATE load_progress SET position = $2 WHERE name = $1", ledger.load, Json.write(position)));
        }

        void noteTarget(String id) {
            write(sql -> sql.update("UPDATE load_progress SET target_id = $2 WHERE name = $1", ledger.load, id));
        }

        void forgetRestore() {
            write(sql -> sql.update(
                    "UPDATE load_progress SET route = (route::jsonb - 'restore')::text WHERE name = $1", ledger.load));
        }

        void markDone(boolean done) {
            write(sql -> sql.update("UPDATE load_progress SET done = $2 WHERE name = $1", ledger.load, done));
        }

        /** The point of no return. */
        void stage(Pending pending, Map<String, String> objects, Map<String, ColumnType> types) {
            var texts = new LinkedHashMap<String, String>();
            types.forEach((field, type) -> texts.put(field, type.sql()));
            write(sql -> {
                sql.update(
                        "UPDATE load_progress SET pending = $2, columns = $3 WHERE name = $1",
                        ledger.load,
                        Json.write(pending),
                        Json.write(texts));
                new LoadedObjects(sql, ledger.load).put(objects);
            });
        }

        void finish(Pending pending, LoadStatus.Run run) {
            var after = pending.after();
            write(sql -> {
                sql.update(
                        """
                        UPDATE load_progress SET pending = NULL, position = coalesce($2, position), window_end = $3, runs = runs + 1,
                        records = records + $4, rows = rows + $5, dead_letters = greatest(0, dead_letters + $6), objects = objects + $7
                        WHERE name = $1""",
                        ledger.load,
                        after == null ? null : Json.write(after),
                        run.windowEnd().atOffset(ZoneOffset.UTC),
                        after == null ? 0L : run.records(),
                        run.rows(),
                        run.deadLetters() - pending.retried(),
                        pending.objects());
                add(sql, run);
            });
        }

        void noteFailed(LoadStatus.Run run) {
            write(sql -> add(sql, run));
        }

        private void add(Sql sql, LoadStatus.Run run) {
            sql.update("""
                    WITH added AS (INSERT INTO load_runs (name, run) VALUES ($1, $2))
                    DELETE FROM load_runs WHERE name = $1
                    AND id <= (SELECT id FROM load_runs WHERE name = $1 ORDER BY id DESC OFFSET $3 LIMIT 1)""", ledger.load, Json.write(run), KEPT_RUNS - 1L);
        }

        private void write(Consumer<Sql> work) {
            ledger.services.database().transaction(sql -> {
                ledger.services
                        .leases()
                        .check(sql, LoadEndpoints.unit(ledger.load).toString(), token);
                work.accept(sql);
                return this;
            });
        }
    }

    private static Progress progress(Row row) {
        var types = new LinkedHashMap<String, ColumnType>();
        Json.read(row.getString("columns"), new TypeReference<Map<String, String>>() {})
                .forEach((field, type) -> types.put(field, ColumnType.parse(type)));
        var route = Json.read(row.getString("route"), ObjectNode.class);
        var restore = route.remove("restore");
        return new Progress(
                row.getString("id"),
                Json.MAPPER.convertValue(route, Route.class),
                row.getString("target_id"),
                restore == null ? null : restore.asText(),
                json(row, "position", Position.class),
                types,
                json(row, "pending", Pending.class),
                Optional.ofNullable(row.getOffsetDateTime("window_end"))
                        .map(OffsetDateTime::toInstant)
                        .orElse(null),
                row.getBoolean("done"),
                row.getLong("runs"),
                row.getLong("records"),
                row.getLong("rows"),
                row.getLong("dead_letters"),
                row.getLong("objects"));
    }

    private static <T> @Nullable T json(Row row, String column, Class<T> type) {
        var text = row.getString(column);
        return text == null ? null : Json.read(text, type);
    }
}
