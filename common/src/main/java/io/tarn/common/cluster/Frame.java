package io.tarn.common.cluster;

import io.tarn.common.bus.Unit;
import io.tarn.common.problem.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The head of what one member sends another. */
sealed interface Frame {
    /** The request follows. */
    record Call(
            String from,
            long id,
            String address,
            Duration timeout,
            @Nullable Unit unit) implements Frame {}

    /** The reply follows. */
    record Answer(long id) implements Frame {}

    /** @param code null if no handler saw the request */
    record Refusal(long id, @Nullable ErrorCode code, String detail) implements Frame {}

    /** The message follows. */
    record Notice(String address) implements Frame {}

    /** What the sender serves from now on: all when it is ready, and nothing when it is about to stop. */
    record Offers(String from, Set<String> addresses) implements Frame {}

    /** @param awaited the calls whose answers the sender waits for */
    record Ping(String from, List<Long> awaited) implements Frame {}

    /**
     * @param offered the addresses that the member serves or listens to
     * @param unknown the awaited calls that it is not working on
     */
    record Pong(Set<String> offered, Set<Long> unknown) implements Frame {}
}
