package io.tarn.writer.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Spreads work over a few platform threads, since every file costs a sync or a round trip. */
public final class Parallel {
    /** Its threads end when they have been idle for a minute. */
    public static final Executor THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("tarn-writer-", 1).daemon().factory());

    /** Shared by all callers, which bounds the files open at once. A caller that gets none does the work alone. */
    private static final Semaphore SPARE_THREADS = new Semaphore(8);

    private Parallel() {}

    /** Keeps the order. A failure is thrown only when no item is under way any more. */
    public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
        var results = new ConcurrentHashMap<Integer, R>();
        var next = new AtomicInteger();
        Runnable takeItems = () -> {
            try {
                for (int item; (item = next.getAndIncrement()) < items.size(); ) {
                    results.put(item, work.apply(items.get(item)));
                }
            } finally {
                next.set(items.size());
            }
        };
        var shares = new ArrayList<CompletableFuture<?>>();
        while (shares.size() + 1 < items.size() && SPARE_THREADS.tryAcquire()) {
            shares.add(CompletableFuture.runAsync(takeItems, THREADS).whenComplete((_, _) -> SPARE_THREADS.release()));
        }
        shares.add(CompletableFuture.runAsync(takeItems, Runnable::run));
        CompletableFuture.allOf(shares.toArray(CompletableFuture[]::new)).join();
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }

    public static <T> void forEach(List<T> items, Consumer<T> work) {
        map(items, item -> {
            work.accept(item);
            return true;
        });
    }
}
