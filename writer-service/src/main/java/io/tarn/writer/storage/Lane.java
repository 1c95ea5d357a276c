package io.tarn.writer.storage;

import io.tarn.common.bus.Nothing;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs tasks one after another, in the order given, and holds no thread while it has none. */
public final class Lane {
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    public synchronized <T> CompletableFuture<T> submit(Supplier<T> task) {
        var result = last.handleAsync((_, _) -> task.get(), Parallel.THREADS);
        last = result.handle((_, _) -> true);
        return result;
    }

    public CompletableFuture<Nothing> run(Runnable task) {
        return submit(() -> {
            task.run();
            return Nothing.NOTHING;
        });
    }
}
