package io.tarn.common.service;

import io.tarn.common.bus.Nothing;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.Supplier;

/** Runs work that waits on a virtual thread of its own. */
public final class Blocking {
    private Blocking() {}

    public static <T> Future<T> supply(Supplier<T> work) {
        var promise = Promise.<T>promise();
        Thread.startVirtualThread(() -> {
            try {
                promise.complete(work.get());
            } catch (Throwable failure) {
                promise.tryFail(failure);
            }
        });
        return promise.future();
    }

    public static Future<Nothing> run(Runnable work) {
        return supply(() -> {
            work.run();
            return Nothing.NOTHING;
        });
    }
}
