package io.tarn.common.cluster;

import static io.tarn.common.cluster.Directory.inbox;

import io.tarn.common.bus.LocalNetwork;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.wire.Decoder;
import io.tarn.common.wire.Encoder;
import io.tarn.common.wire.Packet;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Another member, and the calls to it that await an answer. The bus drops messages without a word when a connection
 * breaks, and a call may rightly take days. So a ping asks every second which calls the member is still working on.
 * Only the network's event loop changes it.
 */
final class Peer {
    private static final DeliveryOptions PING = new DeliveryOptions().setSendTimeout(5_000);
    private static final int STRIKES = 2;
    private static final Duration SLOW_PONG = Duration.ofMillis(1_500);

    private static final class Awaited {
        final String address;
        final Instant deadline;
        final Promise<Object> answer;
        int timesUnknown;

        Awaited(Frame.Call call, Promise<Object> answer) {
            address = call.address();
            deadline = Instant.now().plus(call.timeout());
            this.answer = answer;
        }
    }

    private final String id;
    private final EventBus events;
    private final Map<Long, Awaited> awaited = new HashMap<>();
    private int missedPings;
    private volatile Set<String> offered = Set.of();
    private volatile @Nullable Instant pingedAt;

    Peer(String id, EventBus events) {
        this.id = id;
        this.events = events;
    }

    static TarnException gone(String address) {
        return new TarnException(
                ErrorCode.INSTANCE_GONE,
                "the member that had a request to %s has stopped, or cannot be reached. Try again.".formatted(address));
    }

    boolean offers(String address) {
        return offered.contains(address);
    }

    boolean isPrompt() {
        var since = pingedAt;
        return since == null || since.plus(SLOW_PONG).isAfter(Instant.now());
    }

    void call(Frame.Call call, Packet bytes, Promise<Object> answer) {
        if (!offers(call.address())) {
            answer.fail(LocalNetwork.unserved(call.address()));
            return;
        }
        awaited.put(call.id(), new Awaited(call, answer));
        events.send(inbox(id), bytes);
    }

    /** Null unless the call went here, and is still awaited. */
    @Nullable
    Promise<Object> take(long call) {
        var found = awaited.remove(call);
        return found == null ? null : found.answer;
    }

    void ping(String from) {
        var now = Instant.now();
        fail(call -> call.deadline.isBefore(now), LocalNetwork::timedOut);
        if (pingedAt != null) {
            return;
        }
        pingedAt = now;
        ask(new Frame.Ping(from, List.copyOf(awaited.keySet())))
                .onComplete(_ -> pingedAt = null)
                .onSuccess(this::heard)
                .onFailure(_ -> {
                    if (++missedPings >= STRIKES) {
                        lose();
                    }
                });
    }

    /** Completes once the member has taken note, and all that it sent before has arrived. */
    Future<?> tell(Frame.Offers offers) {
        return ask(offers).onSuccess(pong -> offer(pong.offered()));
    }

    /** Calls under way are still awaited. */
    void offer(Set<String> addresses) {
        offered = addresses;
    }

    void lose() {
        offered = Set.of();
        fail(_ -> true, Peer::gone);
    }

    private Future<Frame.Pong> ask(Frame question) {
        return events.<Packet>request(inbox(id), Encoder.encode(question), PING)
                .map(reply -> (Frame.Pong) new Decoder(reply.body()).next());
    }

    /** Twice, since a pong may overtake an answer. */
    private void heard(Frame.Pong pong) {
        missedPings = 0;
        offered = pong.offered();
        pong.unknown().stream().map(awaited::get).filter(Objects::nonNull).forEach(call -> call.timesUnknown++);
        fail(call -> call.timesUnknown >= STRIKES, Peer::gone);
    }

    private void fail(Predicate<Awaited> which, Function<String, TarnException> why) {
        var failed = awaited.values().stream().filter(which).toList();
        awaited.values().removeIf(which);
        failed.forEach(call -> call.answer.fail(why.apply(call.address)));
    }
}
