package io.tarn.common.cluster;

import io.tarn.common.bus.Nothing;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets one thread of this process at a time hold a name, in the order they came. */
final class Turns {
    private final Map<String, CompletableFuture<Nothing>> lastInLine = new ConcurrentHashMap<>();

    <T> T holding(String name, Supplier<T> work) {
        var turn = new CompletableFuture<Nothing>();
        var ahead = lastInLine.put(name, turn);
        try {
            if (ahead != null) {
                ahead.join();
            }
            return work.get();
        } finally {
            lastInLine.remove(name, turn);
            turn.complete(Nothing.NOTHING);
        }
    }

    void run(String name, Runnable work) {
        holding(name, () -> {
            work.run();
            return Nothing.NOTHING;
        });
    }
}
