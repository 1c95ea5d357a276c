package io.tarn.common.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.wire.Decoder;
import io.tarn.common.wire.Encoder;
import io.tarn.common.wire.Packet;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PeerTest {
    private static final String ADDRESS = "catalog.commit";

    private final Vertx vertx = Vertx.vertx();
    private final Peer peer = new Peer("other", vertx.eventBus());
    private final Set<Long> lost = ConcurrentHashMap.newKeySet();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void aCallThatWasLostOnTheWayFailsWhileASlowOneGoesOn() {
        vertx.eventBus().registerDefaultCodec(Packet.class, new Packet.Codec());
        vertx.eventBus().<Packet>consumer(Directory.inbox("other"), message -> {
            if (new Decoder(message.body()).next() instanceof Frame.Ping) {
                message.reply(Encoder.encode(new Frame.Pong(Set.of(ADDRESS), Set.copyOf(lost))));
            }
        });
        var slow = Promise.promise();
        var dropped = Promise.promise();
        var sent = new AtomicBoolean();
        lost.add(2L);

        vertx.setPeriodic(10, _ -> {
            peer.ping("me");
            if (peer.offers(ADDRESS) && !sent.getAndSet(true)) {
                call(1, slow);
                call(2, dropped);
            }
        });

        assertThatThrownBy(() -> dropped.future().await(1, TimeUnit.MINUTES)).hasMessageStartingWith("INSTANCE_GONE");
        assertThat(slow.future().isComplete()).isFalse();
    }

    private void call(long id, Promise<Object> answer) {
        var call = new Frame.Call("me", id, ADDRESS, Duration.ofDays(1), null);
        peer.call(call, Encoder.encode(call), answer);
    }
}
