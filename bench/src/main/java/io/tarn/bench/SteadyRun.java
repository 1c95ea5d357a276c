package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import io.tarn.cli.client.ApiClient;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Changes {@code bench.orders} steadily, and times how soon ClickHouse sees each commit and how quick queries stay. */
final class SteadyRun implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(50);
    private static final long MINUTE_NANOS = Duration.ofMinutes(1).toNanos();
    private static final int QUERIES = 5;

    private final TarnProcess tarn =
            new TarnProcess(Rig.newFolder("bench")).throughScript().start();
    private final ApiClient api = tarn.api();
    private final Mysql mysql;
    private final Job job;
    private final String table;

    private record Timing(String moment, double seconds, String health) {}

    SteadyRun(Mysql mysql) {
        this.mysql = mysql;
        job = tarn.replicate(
                mysql.database(Source.DATABASE), Map.of("include", List.of("orders"), "commit_interval", "1s"));
        table = job.lakeTable("orders");
        job.sync();
    }

    void measure(Duration changing, Duration idle) throws IOException {
        groupBy("before the changes");
        watch(changing);
        List<Timing> timings = new ArrayList<>(List.of(groupBy("right after the changes")));
        for (Instant end = Instant.now().plus(idle); Instant.now().isBefore(end); ) {
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
        }
        timings.add(groupBy("after %d idle seconds".formatted(idle.toSeconds())));
        job.maintain("orders", "compact");
        timings.add(groupBy("after a full compaction"));
        for (Timing timing : timings) {
            print(
                    "GROUP BY %s: %.3f s, %.2fx; %s",
                    timing.moment(),
                    timing.seconds(),
                    timing.seconds() / timings.getLast().seconds(),
                    timing.health());
        }
        RowCheck.assertEqual(
                new Source.Moment(mysql, Rig.newFolder("checksums")), List.of("orders"), api, table.split("\\.", 2)[0]);
        assertThat(job.status().tables().values())
                .as("the changes came by binlog")
                .allMatch(copy -> copy.reloads() == 0);
    }

    /** A commit counts as visible when a query that shows it has answered, so the pause between looks is included. */
    private void watch(Duration time) {
        OrderTraffic traffic = new OrderTraffic(job.source());
        long top = highestIdFrom(0);
        CompletableFuture<Double> rate =
                CompletableFuture.supplyAsync(() -> traffic.run(time), Thread.ofPlatform()::start);
        long start = System.nanoTime();
        List<Double> delays = new ArrayList<>();
        int minutes = 0;
        int reported = 0;
        while (!rate.isDone() || !traffic.commits().isEmpty()) {
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
            top = highestIdFrom(top);
            long seen = System.nanoTime();
            for (OrderTraffic.Commit commit;
                    (commit = traffic.commits().peek()) != null && commit.top() <= top;
                    traffic.commits().remove()) {
                if (commit.nanos() - start >= (minutes + 1) * MINUTE_NANOS
                        && (minutes + 1) * MINUTE_NANOS < time.toNanos()) {
                    report("Minute " + ++minutes, delays.subList(reported, delays.size()));
                    reported = delays.size();
                }
                delays.add((seen - commit.nanos()) / 1e9);
            }
            assertThat(System.nanoTime() - start)
                    .as("all commits reach the lake")
                    .isLessThan(time.toNanos() + 5 * MINUTE_NANOS);
        }
        double changesPerSecond = rate.join();
        report("Minute " + (minutes + 1), delays.subList(reported, delays.size()));
        report("In all, at %.0f changes/s".formatted(changesPerSecond), delays);
    }

    private long highestIdFrom(long id) {
        return api.sql("SELECT ifNull(max(id), %d) FROM %s WHERE id > %1$d".formatted(id, table))
                .rows()
                .getFirst()
                .getFirst()
                .asLong();
    }

    private void report(String span, List<Double> delays) {
        List<Double> sorted = delays.stream().sorted().toList();
        print(
                "%s: MySQL commit to ClickHouse, median %.2f s, p99 %.2f s, of %d commits; %s",
                span, sorted.get(sorted.size() / 2), sorted.get(sorted.size() * 99 / 100), sorted.size(), health());
    }

    private Timing groupBy(String moment) {
        String health = health();
        List<Double> seconds = new ArrayList<>();
        for (int query = 0; query < QUERIES; query++) {
            long start = System.nanoTime();
            api.sql("SELECT status, count(), sum(total_amount) FROM %s GROUP BY status".formatted(table));
            seconds.add((System.nanoTime() - start) / 1e9);
        }
        return new Timing(moment, Report.median(seconds, Double::doubleValue), health);
    }

    private String health() {
        var health = job.describe("orders").health();
        return String.format(
                Locale.ROOT,
                "%d data files, %d delete files, %.1f%% deleted",
                health.dataFiles(),
                health.deleteFiles(),
                100 * health.deleteRatio());
    }

    @FormatMethod
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }

    @Override
    public void close() {
        tarn.close();
    }
}
