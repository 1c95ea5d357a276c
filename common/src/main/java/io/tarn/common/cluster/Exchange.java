package io.tarn.common.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.LocalNetwork;
import io.tarn.common.bus.Unit;
import io.tarn.common.problem.TarnException;
import io.tarn.common.wire.Decoder;
import io.tarn.common.wire.Encoder;
import io.tarn.common.wire.Packet;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls to other members, and theirs to this one. Each member has one address on the clustered bus, and all that it
 * sends leaves from one event loop, which keeps the order.
 */
final class Exchange {
    private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Hands a call to this process's services. */
    interface Services {
        Future<Object> answer(Endpoint<Object, Object> endpoint, @Nullable Unit unit, Object request);
    }

    private record Working(String caller, long id) {}

    private final String id;
    private final Context loop;
    private final EventBus events;
    private final Roster roster;
    private final LocalNetwork local;
    private final Services services;
    private final AtomicLong calls = new AtomicLong();
    private final Map<String, Peer> peers = new ConcurrentHashMap<>();
    private final Set<String> offered = ConcurrentHashMap.newKeySet();
    private final Set<Working> working = ConcurrentHashMap.newKeySet();

    Exchange(String id, Vertx vertx, Roster roster, LocalNetwork local, Services services) {
        this.id = id;
        this.roster = roster;
        this.local = local;
        this.services = services;
        loop = vertx.getOrCreateContext();
        events = vertx.eventBus().registerDefaultCodec(Packet.class, new Packet.Codec());
    }

    Future<Void> open() {
        var registered = Promise.<Void>promise();
        loop.runOnContext(_ -> {
            events.consumer(Directory.inbox(id), this::receive).completion().onComplete(registered);
            loop.owner().setPeriodic(0, Roster.BEAT.toMillis(), _ -> pingAll());
        });
        return registered.future();
    }

    void offer(String address) {
        offered.add(address);
    }

    /** Those that serve the address and answer their pings in time, by id. Slow ones only if there is no other. */
    List<String> offering(String address) {
        var all = new TreeMap<String, Boolean>();
        peers.forEach((member, peer) -> {
            if (peer.offers(address)) {
                all.put(member, peer.isPrompt());
            }
        });
        if (offered.contains(address)) {
            all.put(id, true);
        }
        if (all.containsValue(true)) {
            all.values().removeIf(prompt -> !prompt);
        }
        return List.copyOf(all.keySet());
    }

    boolean reaches(String member, String address) {
        var peer = peers.get(member);
        return peer == null ? member.equals(id) && offered.contains(address) : peer.offers(address);
    }

    /** It is encoded on the caller's thread. */
    Future<Object> call(String member, Endpoint<?, ?> endpoint, @Nullable Unit unit, Object request) {
        var call = new Frame.Call(id, calls.incrementAndGet(), endpoint.address(), endpoint.timeout(), unit);
        var bytes = Encoder.encode(call, request);
        var answer = Promise.promise();
        loop.runOnContext(_ -> {
            var peer = peers.get(member);
            if (peer == null) {
                answer.fail(LocalNetwork.unserved(call.address()));
            } else {
                peer.call(call, bytes, answer);
            }
        });
        return answer.future();
    }

    void notifyOthers(String address, Object message) {
        var bytes = Encoder.encode(new Frame.Notice(address), message);
        peers.forEach((member, peer) -> {
            if (peer.offers(address) && peer.isPrompt()) {
                loop.runOnContext(_ -> events.send(Directory.inbox(member), bytes));
            }
        });
    }

    /** Tells the others what this member serves, and learns what they do. Returns once all have answered. */
    void greet(Duration longest) {
        var until = Instant.now().plus(longest);
        while (!tellAll(until) && Instant.now().isBefore(until)) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** Has the others choose someone else from now on, and lets the calls under way end. */
    void drain(Duration longest) {
        offered.clear();
        var until = Instant.now().plus(longest);
        tellAll(until);
        while (!working.isEmpty() && Instant.now().isBefore(until)) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private boolean tellAll(Instant until) {
        var offers = new Frame.Offers(id, Set.copyOf(offered));
        var heard = new CompletableFuture<Boolean>();
        loop.runOnContext(_ -> Future.join(
                        peers.values().stream().map(peer -> peer.tell(offers)).toList())
                .onComplete(all -> heard.complete(all.succeeded())));
        return heard.completeOnTimeout(false, Instant.now().until(until).toMillis(), MILLISECONDS)
                .join();
    }

    private void pingAll() {
        var alive = roster.members().stream().map(Roster.Entry::id).collect(toSet());
        for (String member : Set.copyOf(peers.keySet())) {
            if (!alive.contains(member)) {
                requireNonNull(peers.remove(member)).lose();
            }
        }
        alive.stream()
                .filter(member -> !member.equals(id))
                .forEach(member -> peerOf(member).ping(id));
    }

    private Peer peerOf(String member) {
        return peers.computeIfAbsent(member, _ -> new Peer(member, events));
    }

    private void receive(Message<Packet> message) {
        var rest = new Decoder(message.body());
        switch ((Frame) rest.next()) {
            case Frame.Call call -> serve(call, rest);
            case Frame.Answer answer ->
                settle(answer.id(), Future.succeededFuture(rest).map(Decoder::next));
            case Frame.Refusal(long call, var code, var detail) ->
                settle(
                        call,
                        Future.failedFuture(
                                code == null ? LocalNetwork.unserved(detail) : new TarnException(code, detail)));
            case Frame.Notice notice -> local.publish(Endpoint.at(notice.address()), rest.next());
            case Frame.Ping ping -> {
                var unknown = ping.awaited().stream()
                        .filter(call -> !working.contains(new Working(ping.from(), call)))
                        .collect(toSet());
                message.reply(Encoder.encode(new Frame.Pong(Set.copyOf(offered), unknown)));
            }
            case Frame.Offers(var member, var addresses) -> {
                peerOf(member).offer(addresses);
                message.reply(Encoder.encode(new Frame.Pong(Set.copyOf(offered), Set.of())));
            }
            case Frame.Pong _ -> throw new IllegalStateException("a pong is only ever a reply");
        }
    }

    private void serve(Frame.Call call, Decoder rest) {
        var work = new Working(call.from(), call.id());
        working.add(work);
        Future.succeededFuture(rest)
                .compose(_ -> services.answer(new Endpoint<>(call.address(), call.timeout()), call.unit(), rest.next()))
                .map(reply -> Encoder.encode(new Frame.Answer(call.id()), reply))
                .otherwise(failure -> Encoder.encode(refusal(call, failure)))
                .onSuccess(bytes -> loop.runOnContext(_ -> events.sender(Directory.inbox(call.from()))
                        .write(bytes)
                        // Not sooner, or a pong could disown the call while its answer is still here.
                        .onComplete(_ -> working.remove(work))));
    }

    private void settle(long call, Future<Object> outcome) {
        peers.values().stream()
                .map(peer -> peer.take(call))
                .filter(Objects::nonNull)
                .forEach(outcome::onComplete);
    }

    private static Frame.Refusal refusal(Frame.Call call, Throwable failure) {
        if (LocalNetwork.wasUnheard(failure)) {
            return new Frame.Refusal(call.id(), null, call.address());
        }
        if (!(failure instanceof TarnException)) {
            LOG.error("A request to {} or its reply could not cross the bus", call.address(), failure);
        }
        var problem = TarnException.from(failure);
        return new Frame.Refusal(call.id(), problem.code(), problem.detail());
    }
}
