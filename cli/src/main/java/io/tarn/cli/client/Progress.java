package io.tarn.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.job.JobStatus;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** One line on standard error that shows how a long call is going. Only a terminal gets it. */
public final class Progress {
    private static final Duration PAUSE = Duration.ofMillis(400);
    private static final int BAR_WIDTH = 24;
    private static final String CLEAR_LINE = "\r\033[K";

    private Progress() {}

    /** Shows the time that has passed. */
    public static <T> T of(String activity, Supplier<T> call) {
        return show(() -> activity, call);
    }

    /** Shows the job's snapshot as a bar. */
    public static <T> T ofJob(ApiClient api, String job, Supplier<T> call) {
        return show(() -> line(api.status(job)), call);
    }

    static String line(JobStatus status) {
        Collection<JobStatus.Table> tables = status.tables().values();
        long loading = tables.stream().filter(Progress::isLoading).count();
        if (status.error() != null) {
            return "Retrying: %.55s".formatted(TextTable.printable(status.error()));
        }
        if (loading == 0) {
            return "Catching up";
        }
        long done = tables.stream().mapToLong(JobStatus.Table::snapshotRows).sum();
        // MySQL's estimates may be too low.
        long expected = tables.stream()
                .mapToLong(table -> Math.max(
                        table.snapshotRows(), isLoading(table) ? requireNonNullElse(table.estimatedRows(), 0L) : 0))
                .sum();
        int percent = (int) Math.min(99, 100 * done / Math.max(1, expected));
        int filled = percent * BAR_WIDTH / 100;
        return String.format(
                Locale.ROOT,
                "[%s%s] %2d%%  %,d rows, %d of %d tables",
                "#".repeat(filled),
                ".".repeat(BAR_WIDTH - filled),
                percent,
                done,
                tables.size() - loading,
                tables.size());
    }

    private static boolean isLoading(JobStatus.Table table) {
        return table.state() == JobStatus.TableState.LOADING;
    }

    private static <T> T show(Supplier<String> line, Supplier<T> call) {
        if (!Terminal.isPresent()) {
            return call.get();
        }
        CompletableFuture<T> reply =
                CompletableFuture.supplyAsync(call, Thread.ofPlatform().daemon()::start);
        long start = System.nanoTime();
        try {
            while (!endsSoon(reply)) {
                draw(line, Duration.ofNanos(System.nanoTime() - start));
            }
            return reply.join();
        } finally {
            System.err.print(CLEAR_LINE);
        }
    }

    private static boolean endsSoon(CompletableFuture<?> reply) {
        return reply.handle((_, _) -> true)
                .completeOnTimeout(false, PAUSE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static void draw(Supplier<String> line, Duration passed) {
        try {
            // The cursor goes back, so that a line of the log replaces the bar instead of following it.
            System.err.printf("%s%s  %d s\r", CLEAR_LINE, line.get(), passed.toSeconds());
        } catch (TarnException _) {
            // The call itself reports a failure that lasts.
        }
    }
}
