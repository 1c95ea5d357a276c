package io.tarn.common.bus;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.MessageCodec;

/** Hands messages over without copying, so they must not change once sent. */
final class ByReferenceCodec implements MessageCodec<Object, Object> {
    static final String NAME = "tarn";

    @Override
    public Object transform(Object message) {
        return message;
    }

    @Override
    public void encodeToWire(Buffer buffer, Object message) {
        throw notClustered();
    }

    @Override
    public Object decodeFromWire(int position, Buffer buffer) {
        throw notClustered();
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public byte systemCodecID() {
        return -1;
    }

    private static UnsupportedOperationException notClustered() {
        return new UnsupportedOperationException("Tarn's event bus works within one process");
    }
}
