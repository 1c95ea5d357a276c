package io.tarn.common.bus;

import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries the bus's messages to the instances that serve them: in this process, or all over a cluster. */
public interface Network {
    /** This process. */
    String instance();

    /** Those that serve the address now, in the same order everywhere. */
    List<String> instances(String address);

    /** The instance that should get this request. It may wait for one. */
    <Q> String choose(Endpoint<Q, ?> endpoint, Q request);

    /** @param instance null to let the network choose */
    <Q, R> Future<R> request(@Nullable String instance, Endpoint<Q, R> endpoint, Q request);

    <M> void publish(Endpoint<M, Nothing> topic, M message);

    /** This process now serves the endpoint, or listens to the topic. */
    void offer(Endpoint<?, ?> endpoint);
}
