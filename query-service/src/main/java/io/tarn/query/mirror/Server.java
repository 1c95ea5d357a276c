package io.tarn.query.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.clickhouse.Reply;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ClickHouse that a stream writes to. It gets a bounded number of statements at once. */
final class Server {
    /** For all mirrors of this process: the memory of inserts that are on their way. */
    private static final int MOST_KIB_IN_FLIGHT = 128 << 10;

    private static final Semaphore KIB_IN_FLIGHT = new Semaphore(MOST_KIB_IN_FLIGHT, true);

    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

    /** What a user's profile must not change. Versions make a repeated write harmless, so it does not matter that newer servers deduplicate all the same. */
    private static final Map<String, String> SETTINGS = Map.of(
            "insert_deduplicate",
            "0",
            "insert_null_as_default",
            "1",
            // Readers and merges settle versions anyway.
            "optimize_on_insert",
            "0",
            "max_insert_threads",
            "1",
            "max_partitions_per_insert_block",
            "0",
            "max_table_size_to_drop",
            "0",
            "max_execution_time",
            "0",
            "allow_suspicious_low_cardinality_types",
            "1");

    private final ClickHouse clickHouse;
    private final ClickHouse patient;
    private final Semaphore threads;

    /** @param owner null if no mirror made it */
    record Found(TableName name, @Nullable Owner owner) {}

    Server(ClickHouse clickHouse, int threads) {
        this.clickHouse = clickHouse.waitingAtMost(LONGEST_SILENCE);
        patient = clickHouse;
        this.threads = new Semaphore(threads, true);
    }

    /** Copying rows within ClickHouse takes as long as the data needs. */
    void execute(String statement) {
        (statement.startsWith("INSERT") ? patient : clickHouse).execute(statement, SETTINGS);
    }

    List<JsonNode> rows(String query) {
        return clickHouse.rows(query);
    }

    /** Every version of every row counts. */
    long count(TableName table) {
        return clickHouse
                .rows(
                        "SELECT count() FROM " + Quote.name(table),
                        Map.of("optimize_trivial_count_query", "1", "final", "0"))
                .getFirst()
                .get(0)
                .asLong();
    }

    boolean mayHave(String grant) {
        return clickHouse.mayHave(grant);
    }

    Reply rowBinary(String query) {
        return clickHouse.open(
                query, Map.of("readonly", "2", "default_format", "RowBinary", "max_execution_time", "0"));
    }

    void insert(String statement, ClickHouse.Data blocks) {
        clickHouse.insert(statement + " FORMAT Native", SETTINGS, blocks);
    }

    void drop(TableName table, @Nullable String cluster) {
        execute("DROP TABLE IF EXISTS " + Quote.name(table) + NewTable.onCluster(cluster));
    }

    /** The tables and views that meet a condition on {@code system.tables}. Listing a database that stands for another server could hang. */
    List<Found> find(String condition) {
        return rows("""
                SELECT database, name, comment FROM system.tables
                WHERE database IN (SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Replicated', 'Shared')) AND\s""" + condition).stream()
                .map(row -> new Found(
                        new TableName(row.get(0).asText(), row.get(1).asText()),
                        Owner.parse(row.get(2).asText()).orElse(null)))
                .toList();
    }

    /** The tables and views that bear this mark, each with its own copy of it. */
    Map<TableName, Owner> madeBy(Owner owner) {
        var made = new HashMap<TableName, Owner>();
        for (var found : find("startsWith(comment, %s)".formatted(Quote.text(Owner.PREFIX)))) {
            if (found.owner() != null && found.owner().id().equals(owner.id())) {
                made.put(found.name(), found.owner());
            }
        }
        return made;
    }

    /** Waits for a free thread, and for room for the bytes that the work holds. */
    CompletableFuture<Void> start(long bytes, Runnable work) {
        int kib = (int) Math.min(bytes >> 10, MOST_KIB_IN_FLIGHT);
        threads.acquireUninterruptibly();
        KIB_IN_FLIGHT.acquireUninterruptibly(kib);
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        work.run();
                    } finally {
                        KIB_IN_FLIGHT.release(kib);
                        threads.release();
                    }
                },
                Thread::startVirtualThread);
    }

    <T> void inParallel(Collection<T> items, Consumer<T> work) {
        finish(items.stream().map(item -> start(0, () -> work.accept(item))).toList());
    }

    /** Waits for all, and throws the failure of one. */
    static void finish(List<CompletableFuture<Void>> started) {
        try {
            CompletableFuture.allOf(started.toArray(CompletableFuture[]::new)).join();
        } catch (CompletionException failure) {
            throw TarnException.from(failure);
        }
    }
}
