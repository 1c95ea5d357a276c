package io.tarn.e2e;

import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Sessions that run random transactions until they are closed. */
public final class Traffic implements AutoCloseable {
    private static final int SESSIONS = 3;

    private final AtomicLong commits = new AtomicLong();
    private final List<CompletableFuture<Void>> sessions;
    private volatile boolean closed;

    /** @param transaction gives the statements of one transaction */
    public Traffic(SourceDatabase database, long seed, Function<Random, List<String>> transaction) {
        sessions = IntStream.range(0, SESSIONS)
                .mapToObj(session -> CompletableFuture.runAsync(
                        () -> run(database, new Random(seed + session), transaction), Thread.ofPlatform()::start))
                .toList();
    }

    private void run(SourceDatabase database, Random random, Function<Random, List<String>> transaction) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!closed) {
                try {
                    for (String sql : transaction.apply(random)) {
                        statement.execute(sql);
                    }
                    connection.commit();
                    commits.incrementAndGet();
                } catch (SQLTransactionRollbackException | SQLIntegrityConstraintViolationException refused) {
                    connection.rollback();
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns once this many more transactions have committed. */
    public void awaitCommits(int more) {
        long target = commits.get() + more;
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> commits.get() >= target || sessions.stream().anyMatch(CompletableFuture::isDone));
    }

    @Override
    public void close() {
        closed = true;
        sessions.forEach(CompletableFuture::join);
    }
}
