package io.tarn.writer.storage;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Nothing;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.MDC;

/** Runs tasks one after another, in the order given, and holds no thread while it has none. */
public final class Lane {
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    public synchronized <T> CompletableFuture<T> submit(Supplier<T> task) {
        var about = requireNonNullElse(MDC.getCopyOfContextMap(), Map.<String, String>of());
        var result = last.handleAsync((_, _) -> loggedAs(about, task), Parallel.THREADS);
        last = result.handle((_, _) -> true);
        return result;
    }

    public CompletableFuture<Nothing> run(Runnable task) {
        return submit(() -> {
            task.run();
            return Nothing.NOTHING;
        });
    }

    /** What a task logs names the job and table for which it was given. */
    private static <T> T loggedAs(Map<String, String> about, Supplier<T> task) {
        MDC.setContextMap(about);
        try {
            return task.get();
        } finally {
            MDC.clear();
        }
    }
}
