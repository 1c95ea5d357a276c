package io.tarn.common.bus;

import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An address on the event bus, with the types of its request and reply, and how long a caller waits.
 *
 * @param unit names the work that a request is about. In a cluster such a request goes to the instance that has the
 *     work, and is sent again if the work moves meanwhile, so it must be safe to repeat. Others go to any instance.
 */
@SuppressWarnings("UnusedTypeParameter") // They tie callers to the handler at compile time.
public record Endpoint<Q, R>(
        String address, Duration timeout, @Nullable Function<Q, Unit> unit) {
    public Endpoint(String address, Duration timeout) {
        this(address, timeout, null);
    }

    public static <Q, R> Endpoint<Q, R> at(String address) {
        return new Endpoint<>(address, Duration.ofMinutes(2));
    }

    public static <Q, R> Endpoint<Q, R> at(String address, Function<Q, Unit> unit) {
        return new Endpoint<>(address, at(address).timeout(), unit);
    }

    /** For work whose length depends on the data. */
    public static <Q, R> Endpoint<Q, R> slow(String address) {
        return new Endpoint<>(address, Duration.ofDays(7));
    }

    public static <Q, R> Endpoint<Q, R> slow(String address, Function<Q, Unit> unit) {
        return new Endpoint<>(address, slow(address).timeout(), unit);
    }
}
