package io.tarn.common.bus;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Typed request and reply over the event bus. A failure reaches the caller as a {@link TarnException}.
 *
 * <p>In a cluster a message may go to another process, so it is made of records, enums, collections and the other
 * types that {@code wire.Leaves} lists.
 */
public final class Bus {
    private static final Logger LOG = LoggerFactory.getLogger(Bus.class);

    private final EventBus events;
    private final Network network;
    private final @Nullable String target;

    /** A bus within this process. Make one for each Vert.x instance. */
    public Bus(Vertx vertx) {
        this(vertx, new LocalNetwork(vertx));
    }

    public Bus(Vertx vertx, Network network) {
        this(vertx.eventBus(), network, null);
    }

    private Bus(EventBus events, Network network, @Nullable String target) {
        this.events = events;
        this.network = network;
        this.target = target;
    }

    /**
     * A bus whose requests all go, in order, to the instance that should get this one: for a session, a cursor or
     * a query. They fail with {@code INSTANCE_GONE} once it is gone. It may wait, so it is not for the event loop.
     */
    public <Q> Bus stickingTo(Endpoint<Q, ?> first, Q request) {
        return at(network.choose(first, request));
    }

    /** A bus whose requests all go to this instance. */
    public Bus at(String instance) {
        return new Bus(events, network, instance);
    }

    /** The instance that this bus sticks to, else this process. */
    public String instance() {
        return requireNonNullElse(target, network.instance());
    }

    /** Those that serve the endpoint now. */
    public List<String> instances(Endpoint<?, ?> endpoint) {
        return network.instances(endpoint.address());
    }

    public <Q, R> Future<R> request(Endpoint<Q, R> endpoint, Q request) {
        return network.request(target, endpoint, request);
    }

    /** Waits for the reply, so it is not for the event loop. */
    public <Q, R> R call(Endpoint<Q, R> endpoint, Q request) {
        return request(endpoint, request).await();
    }

    /** The handler runs on the event loop, and sees one sender's requests in the order they were sent. */
    public <Q, R> void serve(Endpoint<Q, R> endpoint, Function<Q, Future<R>> handler) {
        events.<Q>localConsumer(
                endpoint.address(),
                message -> Future.succeededFuture(message.body())
                        .compose(handler)
                        .onSuccess(reply -> message.reply(reply, LocalNetwork.BY_REFERENCE))
                        .onFailure(failure -> refuse(message, failure)));
        network.offer(endpoint);
    }

    /** Each request gets a virtual thread of its own, so the handler may wait. */
    public <Q, R> void serveBlocking(Endpoint<Q, R> endpoint, Function<Q, R> handler) {
        serve(
                endpoint,
                request -> Future.fromCompletionStage(
                        CompletableFuture.supplyAsync(() -> handler.apply(request), Thread::startVirtualThread)));
    }

    /** Tells every subscriber. The message may be lost, so it should only say "look again". */
    public <M> void publish(Endpoint<M, Nothing> topic, M message) {
        network.publish(topic, message);
    }

    public <M> void subscribe(Endpoint<M, Nothing> topic, Consumer<M> subscriber) {
        events.<M>localConsumer(topic.address(), message -> subscriber.accept(message.body()));
        network.offer(topic);
    }

    private static void refuse(Message<?> message, Throwable failure) {
        var problem = TarnException.from(failure);
        if (problem.code() == ErrorCode.INTERNAL) {
            LOG.error("A request to {} failed", message.address(), failure);
        }
        message.fail(problem.code().httpStatus(), problem.getMessage());
    }
}
