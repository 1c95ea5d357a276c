package io.tarn.common.bus;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Typed request and reply over the event bus. A failure reaches the caller as a {@link TarnException}. */
public final class Bus {
    private static final Logger LOG = LoggerFactory.getLogger(Bus.class);
    private static final DeliveryOptions BY_REFERENCE = new DeliveryOptions().setCodecName(ByReferenceCodec.NAME);

    private final EventBus events;

    /** Make one for each Vert.x instance. */
    public Bus(Vertx vertx) {
        events = vertx.eventBus().registerCodec(new ByReferenceCodec());
    }

    public <Q, R> Future<R> request(Endpoint<Q, R> endpoint, Q request) {
        var options = new DeliveryOptions(BY_REFERENCE)
                .setSendTimeout(endpoint.timeout().toMillis());
        return events.<R>request(endpoint.address(), request, options)
                .map(Message::body)
                .recover(failure -> Future.failedFuture(translate(endpoint, failure)));
    }

    /** Waits for the reply, so it is not for the event loop. */
    public <Q, R> R call(Endpoint<Q, R> endpoint, Q request) {
        return request(endpoint, request).await();
    }

    /** The handler runs on the event loop, and sees one sender's requests in the order they were sent. */
    public <Q, R> void serve(Endpoint<Q, R> endpoint, Function<Q, Future<R>> handler) {
        events.<Q>consumer(
                endpoint.address(),
                message -> Future.succeededFuture(message.body())
                        .compose(handler)
                        .onSuccess(reply -> message.reply(reply, BY_REFERENCE))
                        .onFailure(failure -> refuse(message, failure)));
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
        events.publish(topic.address(), message, BY_REFERENCE);
    }

    public <M> void subscribe(Endpoint<M, Nothing> topic, Consumer<M> subscriber) {
        events.<M>consumer(topic.address(), message -> subscriber.accept(message.body()));
    }

    private static void refuse(Message<?> message, Throwable failure) {
        var problem = TarnException.from(failure);
        if (problem.code() == ErrorCode.INTERNAL) {
            LOG.error("A request to {} failed", message.address(), failure);
        }
        message.fail(problem.code().httpStatus(), problem.getMessage());
    }

    private static TarnException translate(Endpoint<?, ?> endpoint, Throwable failure) {
        if (!(failure instanceof ReplyException reply)) {
            return TarnException.from(failure);
        }
        return switch (reply.failureType()) {
            case RECIPIENT_FAILURE -> {
                var codeAndDetail = String.valueOf(reply.getMessage()).split(": ", 2);
                yield new TarnException(ErrorCode.valueOf(codeAndDetail[0]), codeAndDetail[1]);
            }
            case TIMEOUT ->
                new TarnException(
                        ErrorCode.TIMED_OUT,
                        "%s did not answer in time. See Tarn's log.".formatted(endpoint.address()));
            case NO_HANDLERS, ERROR ->
                new TarnException(
                        ErrorCode.UNAVAILABLE,
                        "no running service answers %s. Start it.".formatted(endpoint.address()));
        };
    }
}
