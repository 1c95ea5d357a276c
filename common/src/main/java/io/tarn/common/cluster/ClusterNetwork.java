package io.tarn.common.cluster;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.LocalNetwork;
import io.tarn.common.bus.Network;
import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Chooses the member for each request. What stays in this process goes by reference. */
final class ClusterNetwork implements Network {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final int MOST_TRIES = 30;

    /** How a request about a unit fails when that unit, or one that it relies on, moves. */
    private static final Set<ErrorCode> MOVES =
            EnumSet.of(ErrorCode.INSTANCE_GONE, ErrorCode.STREAM_BROKEN, ErrorCode.FENCED);

    private final String id;
    private final LocalNetwork local;
    private final Exchange exchange;
    private final Placements placements;
    private final Map<String, Share> shares;

    ClusterNetwork(String id, Vertx vertx, Roster roster, Placements placements, Map<String, Share> shares) {
        this.id = id;
        this.placements = placements;
        this.shares = shares;
        local = new LocalNetwork(vertx);
        exchange = new Exchange(id, vertx, roster, local, this::answer);
    }

    Exchange exchange() {
        return exchange;
    }

    @Override
    public String instance() {
        return id;
    }

    @Override
    public List<String> instances(String address) {
        return exchange.offering(address);
    }

    @Override
    public <Q> String choose(Endpoint<Q, ?> endpoint, Q request) {
        var unit = unitOf(endpoint, request);
        var until = Instant.now().plus(PATIENCE);
        do {
            var chosen = unit == null
                    ? any(endpoint.address())
                    : placements.ownerOf(unit).filter(owner -> exchange.reaches(owner, endpoint.address()));
            if (chosen.isPresent()) {
                return chosen.get();
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        } while (Instant.now().isBefore(until) && !Thread.currentThread().isInterrupted());
        throw LocalNetwork.unserved(endpoint.address());
    }

    @Override
    public <Q, R> Future<R> request(@Nullable String instance, Endpoint<Q, R> endpoint, Q request) {
        if (instance == null) {
            return Blocking.supply(() -> callAnywhere(endpoint, request));
        }
        return send(instance, endpoint, request)
                .recover(failure -> Future.failedFuture(
                        LocalNetwork.wasUnheard(failure) ? Peer.gone(endpoint.address()) : failure));
    }

    @Override
    public <M> void publish(Endpoint<M, Nothing> topic, M message) {
        local.publish(topic, message);
        exchange.notifyOthers(topic.address(), message);
    }

    @Override
    public void offer(Endpoint<?, ?> endpoint) {
        exchange.offer(endpoint.address());
    }

    /** A request about no unit is never sent twice: a commit whose answer was lost may have been applied. */
    private <Q, R> R callAnywhere(Endpoint<Q, R> endpoint, Q request) {
        for (int tries = 1; ; tries++) {
            var reply = send(choose(endpoint, request), endpoint, request);
            try {
                return reply.await();
            } catch (TarnException failure) {
                boolean repeatable =
                        LocalNetwork.wasUnheard(failure) || (endpoint.unit() != null && MOVES.contains(failure.code()));
                if (!repeatable || tries == MOST_TRIES) {
                    throw failure;
                }
                LockSupport.parkNanos(PAUSE.toNanos() * Math.min(tries, 5));
            }
        }
    }

    @SuppressWarnings("unchecked") // The endpoint ties the reply's type to the address.
    private <Q, R> Future<R> send(String member, Endpoint<Q, R> endpoint, Q request) {
        var unit = unitOf(endpoint, request);
        return member.equals(id)
                ? answer(endpoint, unit, request)
                : (Future<R>) exchange.call(member, endpoint, unit, request);
    }

    private <Q, R> Future<R> answer(Endpoint<Q, R> endpoint, @Nullable Unit unit, Q request) {
        if (unit == null) {
            return local.request(id, endpoint, request);
        }
        var share = shares.get(unit.kind());
        return share == null
                ? Future.failedFuture(LocalNetwork.unserved(endpoint.address()))
                : Blocking.supply(() -> share.serving(
                        unit.name(), () -> local.request(id, endpoint, request).await()));
    }

    private Optional<String> any(String address) {
        var members = instances(address);
        return members.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        members.contains(id)
                                ? id
                                : members.get(ThreadLocalRandom.current().nextInt(members.size())));
    }

    private static <Q> @Nullable Unit unitOf(Endpoint<Q, ?> endpoint, Q request) {
        var unit = endpoint.unit();
        return unit == null ? null : unit.apply(request);
    }
}
