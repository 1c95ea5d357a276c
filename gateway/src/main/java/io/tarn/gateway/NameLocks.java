package io.tarn.gateway;

import io.tarn.common.bus.Nothing;
import io.tarn.common.state.Definitions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets one write at a time at each resource. Whoever needs two takes the job's before its connection's. */
final class NameLocks {
    private final Map<String, CompletableFuture<Nothing>> lastInLine = new ConcurrentHashMap<>();

    <T> T holding(Definitions.Kind<?> kind, String name, Supplier<T> work) {
        var key = kind.name() + "/" + name;
        var turn = new CompletableFuture<Nothing>();
        var ahead = lastInLine.put(key, turn);
        try {
            if (ahead != null) {
                ahead.join();
            }
            return work.get();
        } finally {
            lastInLine.remove(key, turn);
            turn.complete(Nothing.NOTHING);
        }
    }
}
