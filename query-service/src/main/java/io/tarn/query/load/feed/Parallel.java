package io.tarn.query.load.feed;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Runs numbered tasks that mostly wait, a few at a time. */
public final class Parallel {
    private Parallel() {}

    /** The first failure interrupts the other tasks. None is running when this returns. */
    public static void forEach(int tasks, int atOnce, IntConsumer task) {
        var next = new AtomicInteger();
        int workers = Math.min(tasks, atOnce);
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var ended = new ExecutorCompletionService<Boolean>(threads);
            for (int worker = 0; worker < workers; worker++) {
                var _ = ended.submit(() -> {
                    for (int index; (index = next.getAndIncrement()) < tasks; ) {
                        task.accept(index);
                    }
                    return true;
                });
            }
            try {
                for (int worker = 0; worker < workers; worker++) {
                    ended.take().get();
                }
            } catch (ExecutionException e) {
                throw TarnException.from(requireNonNullElse(e.getCause(), e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TarnException(ErrorCode.UNAVAILABLE, "the load was stopped.", e);
            } finally {
                next.set(tasks);
                threads.shutdownNow();
            }
        }
    }
}
