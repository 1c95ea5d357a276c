package io.tarn.common.bus;

import java.time.Duration;

/** An address on the event bus, with the types of its request and reply, and how long a caller waits. */
@SuppressWarnings("UnusedTypeParameter") // They tie callers to the handler at compile time.
public record Endpoint<Q, R>(String address, Duration timeout) {
    public static <Q, R> Endpoint<Q, R> at(String address) {
        return new Endpoint<>(address, Duration.ofMinutes(2));
    }

    /** For work whose length depends on the data. */
    public static <Q, R> Endpoint<Q, R> slow(String address) {
        return new Endpoint<>(address, Duration.ofDays(7));
    }
}
