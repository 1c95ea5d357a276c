package io.tarn.cdc.binlog;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.source.Source;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * A transaction reaches the binlog before readers can see it. A snapshot that began in between would lack it, and so
 * would a stream that starts after it. This waits until that moment has passed, with no lock and no privilege.
 */
public final class Visibility {
    private static final Duration PAUSE = Duration.ofMillis(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

    private Visibility() {}

    /** Returns once a new snapshot holds all transactions before the position. */
    public static void await(Source source, Position position) {
        var pause = PAUSE;
        while (!isVisible(source, position)) {
            LockSupport.parkNanos(pause.toNanos());
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
    }

    /** Whether the server has committed all transactions that the position names by GTID. */
    public static boolean hasExecuted(Source source, Position position) {
        var server = source.server();
        if (position.gtids() == null || !server.hasGtids() || server.isMariadb()) {
            return true;
        }
        return "1"
                .equals(source.rows("SELECT GTID_SUBSET(?, @@global.gtid_executed)", position.gtids())
                        .getFirst()
                        .getFirst());
    }

    private static boolean isVisible(Source source, Position position) {
        if (source.server().isMariadb()) {
            var file = status(source, "Binlog_snapshot_file");
            return Position.markOf(file) + Long.parseLong(status(source, "Binlog_snapshot_position"))
                    >= position.mark();
        }
        if (inFlight(source) == 0) {
            return true;
        }
        var head = Position.head(source);
        // Rotation waits for commits in flight.
        if (!head.file().equals(position.file())) {
            return true;
        }
        // Commits finish in the order of the binlog, so those still in flight are its last ones.
        return source.server().variable("binlog_order_commits").equals("ON")
                && hasTransactions(source, position, head, inFlight(source));
    }

    /** A transaction owns its GTID, or counts as an ongoing anonymous one, from before it is logged until it is visible. */
    private static long inFlight(Source source) {
        var owned = source.firstRow("SELECT @@global.gtid_owned AS owned").getOrDefault("owned", "");
        return Long.parseLong(status(source, "Ongoing_anonymous_transaction_count"))
                + owned.chars().filter(character -> character == '#').count();
    }

    private static boolean hasTransactions(Source source, Position from, Position to, long count) {
        if (from.offset() == to.offset()) {
            return count == 0;
        }
        try (var reader = new BinlogReader(source, from.withoutGtids(), BinlogReader.Xa.IGNORED)) {
            while (reader.transactions() < count && reader.mark() < to.mark()) {
                reader.readTransaction(BinlogListener.DEAF);
            }
            return reader.transactions() >= count;
        }
    }

    private static String status(Source source, String name) {
        return requireNonNull(
                source.firstRow("SHOW STATUS LIKE '%s'".formatted(name)).get("Value"), name);
    }
}
