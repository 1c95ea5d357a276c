package io.tarn.cdc.snapshot;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.binlog.BinlogListener;
import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.binlog.Visibility;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.source.Wire;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Starts a transaction that sees some tables exactly as of a known place in the binlog. MySQL does not tell a
 * snapshot's position, only bounds on it, so this looks for a moment when nothing touches the tables between them.
 */
final class ExactSnapshot {
    private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
    private static final long LEAST_PATIENCE_SECONDS = 2;
    private static final long MOST_PATIENCE_SECONDS = 60;
    private static final long ROWS_PER_SECOND_OF_PATIENCE = 50_000;

    private ExactSnapshot() {}

    /**
     * Returns the mark of that place.
     *
     * @param parents tables whose changes can reach {@code tables} through foreign keys
     */
    static long begin(Source source, Wire wire, Set<SourceName> tables, Set<SourceName> parents, long rows) {
        // The more rows a lock would have to scan, the longer it is worth avoiding.
        long patience = Math.clamp(rows / ROWS_PER_SECOND_OF_PATIENCE, LEAST_PATIENCE_SECONDS, MOST_PATIENCE_SECONDS);
        for (var deadline = Instant.now().plusSeconds(patience); Instant.now().isBefore(deadline); ) {
            var before = Position.head(source);
            Visibility.await(source, before);
            wire.execute(START);
            if (!isTouchedSince(source, before, table -> tables.contains(table) || parents.contains(table))) {
                return before.mark();
            }
        }
        try (var lock = source.openWire()) {
            holdWriters(lock, tables);
            wire.execute(START);
            return Position.head(source).mark();
        }
    }

    static void beginAnywhere(Wire wire) {
        wire.execute(START);
    }

    /** Waits for commits in flight, and holds off new ones until the connection closes. */
    private static void holdWriters(Wire lock, Set<SourceName> tables) {
        lock.execute("SET lock_wait_timeout = 10, innodb_lock_wait_timeout = 10");
        try {
            lock.execute(
                    tables.stream().map(table -> table.quoted() + " READ").collect(joining(", ", "LOCK TABLES ", "")));
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.SOURCE_ACCESS_DENIED) {
                throw refused;
            }
            lock.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            lock.execute("BEGIN");
            // Without any index the scan goes through the rows themselves, and so locks all that a write could touch.
            tables.forEach(table ->
                    lock.execute("SELECT COUNT(*) FROM %s USE INDEX () LOCK IN SHARE MODE".formatted(table.quoted())));
        }
    }

    static boolean isTouchedSince(Source source, Position from, Predicate<SourceName> watched) {
        long to = Position.head(source).mark();
        if (to == from.mark()) {
            return false;
        }
        var touched = new AtomicBoolean();
        try (var reader = new BinlogReader(source, from.withoutGtids())) {
            // Anything but rows makes the job give up the load, if it concerns the tables.
            reader.readTo(
                    to,
                    BinlogListener.ofRows(event -> touched.compareAndSet(
                            false, watched.test(event.table().name()))));
        }
        return touched.get();
    }
}
