package io.tarn.gateway.monitor;

import io.tarn.common.bus.Nothing;
import io.tarn.common.state.Database;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Periodic work of which all gateways together do each round once. */
public final class Rounds implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);

    private final Database database;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    /** @param at by PostgreSQL's clock, which all gateways share */
    public record Round(Database database, String name, long number, Instant at) {
        /** Writes what the round saw in one transaction, unless a later round has: a gateway may have been frozen. */
        public void conclude(Consumer<Sql> work) {
            database.transaction(sql -> {
                if (sql.update("UPDATE rounds SET concluded = $2 WHERE name = $1 AND concluded < $2", name, number)
                        > 0) {
                    work.accept(sql);
                }
                return Nothing.NOTHING;
            });
        }
    }

    public Rounds(Database database) {
        this.database = database;
    }

    /** @param kinds there is nothing to do without a definition of one of them */
    public void every(Duration interval, String name, List<Definitions.Kind<?>> kinds, Consumer<Round> work) {
        threads.add(Thread.ofVirtual().name(name).start(() -> {
            String lastFailure = null;
            while (!closed) {
                try {
                    Thread.sleep(interval);
                    claim(name, interval, kinds).ifPresent(work);
                    lastFailure = null;
                } catch (InterruptedException _) {
                    return;
                } catch (RuntimeException failure) {
                    if (!closed && !failure.toString().equals(lastFailure)) {
                        LOG.warn("A round of {} failed: {}", name, failure.toString());
                    }
                    lastFailure = failure.toString();
                }
            }
        }));
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(Thread::interrupt);
    }

    private Optional<Round> claim(String name, Duration interval, List<Definitions.Kind<?>> kinds) {
        return database.first(
                        """
                        INSERT INTO rounds SELECT $1, 1, 0, now() WHERE EXISTS (SELECT FROM definitions WHERE kind = ANY ($3))
                        ON CONFLICT (name) DO UPDATE SET number = rounds.number + 1, at = now()
                        WHERE rounds.at NOT BETWEEN now() - make_interval(secs => $2) AND now() + make_interval(secs => $2)
                        RETURNING number, at""",
                        name,
                        interval.toMillis() * 0.9 / 1e3,
                        kinds.stream().map(Definitions.Kind::name).toArray(String[]::new))
                .map(row -> new Round(
                        database, name, row.getLong(0), row.getOffsetDateTime(1).toInstant()));
    }
}
