package io.tarn.common.bus;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands messages to this process's own services, by reference. */
public final class LocalNetwork implements Network {
    static final DeliveryOptions BY_REFERENCE =
            new DeliveryOptions().setCodecName(ByReferenceCodec.NAME).setLocalOnly(true);
    private static final String INSTANCE = "local";

    private final EventBus events;

    /** Make one for each Vert.x instance. */
    public LocalNetwork(Vertx vertx) {
        events = vertx.eventBus().registerCodec(new ByReferenceCodec());
    }

    /** Whether the request failed without any handler seeing it. */
    public static boolean wasUnheard(Throwable failure) {
        return failure.getCause() instanceof ReplyException reply && reply.failureType() == ReplyFailure.NO_HANDLERS;
    }

    public static TarnException unserved(String address) {
        return new TarnException(
                ErrorCode.UNAVAILABLE,
                "no running service answers %s. Start it.".formatted(address),
                new ReplyException(ReplyFailure.NO_HANDLERS));
    }

    public static TarnException timedOut(String address) {
        return new TarnException(ErrorCode.TIMED_OUT, "%s did not answer in time. See Tarn's log.".formatted(address));
    }

    @Override
    public String instance() {
        return INSTANCE;
    }

    @Override
    public List<String> instances(String address) {
        return List.of(INSTANCE);
    }

    @Override
    public <Q> String choose(Endpoint<Q, ?> endpoint, Q request) {
        return INSTANCE;
    }

    @Override
    public <Q, R> Future<R> request(@Nullable String instance, Endpoint<Q, R> endpoint, Q request) {
        var options = new DeliveryOptions(BY_REFERENCE)
                .setSendTimeout(endpoint.timeout().toMillis());
        return events.<R>request(endpoint.address(), request, options)
                .map(Message::body)
                .recover(failure -> Future.failedFuture(translate(endpoint.address(), failure)));
    }

    @Override
    public <M> void publish(Endpoint<M, Nothing> topic, M message) {
        events.publish(topic.address(), message, BY_REFERENCE);
    }

    @Override
    public void offer(Endpoint<?, ?> endpoint) {}

    private static TarnException translate(String address, Throwable failure) {
        if (!(failure instanceof ReplyException reply)) {
            return TarnException.from(failure);
        }
        return switch (reply.failureType()) {
            case RECIPIENT_FAILURE -> {
                var codeAndDetail = String.valueOf(reply.getMessage()).split(": ", 2);
                yield new TarnException(ErrorCode.valueOf(codeAndDetail[0]), codeAndDetail[1]);
            }
            case TIMEOUT -> timedOut(address);
            case NO_HANDLERS, ERROR -> unserved(address);
        };
    }
}
