package io.tarn.bench;

import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.TextTable;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Members;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import io.tarn.e2e.rig.TarnProcess;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Starts jobs on two writers, lets a third join, and shows how they and their work are divided. */
final class SpreadRun implements AutoCloseable {
    private static final int ROWS = 20_000;
    private static final int ROUNDS = 3;

    private final Members members = new Members(Rig.newTarn().throughScript(), "gateway", "catalog", "query");
    private final TarnProcess cdc = members.add("cdc").throughScript();
    private final List<TarnProcess> writers = Stream.generate(
                    () -> members.add("writer").throughScript())
            .limit(3)
            .toList();

    String measure(int count) {
        SourceDatabase shop =
                Rig.mysql("--max-connections=" + (100 + 10 * count)).newDatabase("""
                CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL);
                SET cte_max_recursion_depth = %1$d;
                INSERT INTO t WITH RECURSIVE d (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM d WHERE n < %1$d) SELECT n, n FROM d
                """.formatted(ROWS));
        members.start(members.first(), cdc, writers.get(0), writers.get(1));
        List<Job> jobs = Stream.generate(() -> members.first().replicate(shop))
                .limit(count)
                .toList();
        syncAll(jobs);
        List<Integer> before = List.of(jobsOf(writers.get(0)), jobsOf(writers.get(1)), 0);

        members.start(writers.get(2));
        long joined = System.nanoTime();
        await().atMost(Duration.ofMinutes(2)).until(() -> {
            var shares = writers.stream().mapToInt(this::jobsOf).summaryStatistics();
            return shares.getSum() == count && shares.getMax() - shares.getMin() <= 1;
        });
        syncAll(jobs);
        double evenAfter = (System.nanoTime() - joined) / 1e9;

        List<Duration> idle = writers.stream().map(SpreadRun::cpu).toList();
        for (int round = 0; round < ROUNDS; round++) {
            shop.execute("UPDATE t SET n = n + 1");
            syncAll(jobs);
        }
        List<List<String>> rows = IntStream.range(0, writers.size())
                .mapToObj(index -> List.of(
                        Integer.toString(index + 1),
                        before.get(index).toString(),
                        Integer.toString(jobsOf(writers.get(index))),
                        String.format(
                                Locale.ROOT,
                                "%.1f",
                                cpu(writers.get(index)).minus(idle.get(index)).toMillis() / 1e3)))
                .toList();
        jobs.forEach(Job::assertLakeEqualsMysql);
        return String.format(
                Locale.ROOT,
                "%d jobs were even and committing %.1f s after the third writer was ready. Then each took %,d changes.%n%s",
                count,
                evenAfter,
                ROWS * ROUNDS,
                TextTable.of(List.of("Writer", "Jobs before", "Jobs after", "CPU s"), rows));
    }

    @Override
    public void close() {
        members.close();
    }

    private int jobsOf(TarnProcess writer) {
        return members.work(writer).size();
    }

    private static void syncAll(List<Job> jobs) {
        jobs.stream()
                .map(job -> CompletableFuture.runAsync(job::sync, Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Duration cpu(TarnProcess member) {
        return member.process().info().totalCpuDuration().orElseThrow();
    }
}
