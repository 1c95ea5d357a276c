package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.ApiClient;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Measures on the demo how long a MySQL commit takes to show in gold, by way of the lake and silver. */
final class GoldDelay {
    private static final int COMMITS = 600;
    private static final Duration BETWEEN_COMMITS = Duration.ofMillis(50);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);
    private static final Duration LIMIT = Duration.ofMinutes(3);

    private GoldDelay() {}

    static String measure() throws IOException {
        try (TarnProcess tarn =
                new TarnProcess(Rig.newFolder("demo")).throughScript().start("Try, in another terminal", "demo")) {
            ApiClient api = tarn.api();
            long before = orders(api);
            long[] shown = new long[COMMITS];
            CompletableFuture<long[]> committing =
                    CompletableFuture.supplyAsync(() -> commit(tarn.home().resolve("demo/mysql")));
            Instant deadline = Instant.now().plus(LIMIT);
            for (int seen = 0; seen < COMMITS && !committing.isCompletedExceptionally(); ) {
                assertThat(Instant.now()).as("all commits reach gold").isBefore(deadline);
                LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
                for (long count = orders(api) - before; seen < count; seen++) {
                    shown[seen] = System.nanoTime();
                }
            }
            long[] committed = committing.join();
            double[] delays = IntStream.range(0, COMMITS)
                    .mapToDouble(commit -> (shown[commit] - committed[commit]) / 1e9)
                    .sorted()
                    .toArray();
            return String.format(
                    Locale.ROOT,
                    "From a MySQL commit to gold, on the demo: median %.2f s, p99 %.2f s, of %d commits",
                    delays[COMMITS / 2],
                    delays[COMMITS * 99 / 100],
                    COMMITS);
        }
    }

    /** Each commit adds an order and changes an old one. Returns when each was made. */
    private static long[] commit(Path mysql) {
        long[] committed = new long[COMMITS];
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:mysql://127.0.0.1:%s/demo_db".formatted(Files.readString(mysql.resolve("port"))),
                        "root",
                        Files.readString(mysql.resolve("password")));
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (int commit = 0; commit < COMMITS; commit++) {
                LockSupport.parkNanos(BETWEEN_COMMITS.toNanos());
                statement.execute(
                        "INSERT INTO orders (user_id, product_id, quantity, unit_price) SELECT MAX(id), 1, 1, 9.99 FROM users");
                statement.execute("UPDATE orders SET status = 1 + (status + 0) % 5 WHERE id = " + (1 + commit * 16));
                connection.commit();
                committed[commit] = System.nanoTime();
            }
            return committed;
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long orders(ApiClient api) {
        return api.sql("SELECT sum(order_count) FROM gold.ch_gold_order_metrics")
                .rows()
                .getFirst()
                .getFirst()
                .asLong();
    }
}
