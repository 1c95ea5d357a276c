package io.tarn.bench;

import static java.util.stream.Collectors.joining;

import io.tarn.e2e.rig.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** The transactions of {@code changes.sql} at a steady rate: 50 inserts, 40 updates and 10 deletes, all over the table. */
final class OrderTraffic {
    static final int CHANGES_PER_SECOND = 5_000;

    private final SourceDatabase source;
    private final Random random = new Random(1);
    private final Queue<Commit> commits = new ConcurrentLinkedQueue<>();

    /** @param top the highest id after it, which no earlier commit had */
    record Commit(long top, long nanos) {}

    OrderTraffic(SourceDatabase source) {
        this.source = source;
    }

    /** Oldest first, for the caller to take. */
    Queue<Commit> commits() {
        return commits;
    }

    /** Returns the changes made a second, which are fewer than wanted if MySQL could not keep up. */
    double run(Duration time) {
        long top = Long.parseLong(
                source.query("SELECT MAX(id) FROM orders").getFirst().getFirst());
        long changes = 0;
        long start = System.nanoTime();
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SET time_zone = '+00:00'");
            connection.setAutoCommit(false);
            while (System.nanoTime() - start < time.toNanos()) {
                LockSupport.parkNanos(start + changes * 1_000_000_000 / CHANGES_PER_SECOND - System.nanoTime());
                changes += statement.executeUpdate(
                        "UPDATE orders SET status = 1 + (status + 0) % 5, quantity = 1 + quantity % 9 WHERE id IN "
                                + someIds(40, top));
                changes += statement.executeUpdate("DELETE FROM orders WHERE id IN " + someIds(10, top));
                changes += statement.executeUpdate("CALL add_orders(%d, 50)".formatted(top + 1));
                connection.commit();
                top += 50;
                commits.add(new Commit(top, System.nanoTime()));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return changes * 1e9 / (System.nanoTime() - start);
    }

    private String someIds(int count, long top) {
        return random.longs(count, 1, top + 1).mapToObj(Long::toString).collect(joining(",", "(", ")"));
    }
}
