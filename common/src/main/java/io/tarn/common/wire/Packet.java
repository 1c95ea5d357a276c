package io.tarn.common.wire;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.MessageCodec;
import io.vertx.core.internal.buffer.BufferInternal;
import java.nio.ByteBuffer;

/** An encoded message. */
public record Packet(ByteBuffer bytes) {
    /** Vert.x's codec for arrays would copy every batch once more at each end. */
    public static final class Codec implements MessageCodec<Packet, Packet> {
        @Override
        public void encodeToWire(Buffer wire, Packet packet) {
            var bytes = packet.bytes();
            wire.appendInt(bytes.remaining()).appendBytes(bytes.array(), bytes.arrayOffset(), bytes.remaining());
        }

        @Override
        public Packet decodeFromWire(int position, Buffer wire) {
            return new Packet(
                    ((BufferInternal) wire).getByteBuf().nioBuffer(position + Integer.BYTES, wire.getInt(position)));
        }

        @Override
        public Packet transform(Packet packet) {
            return packet;
        }

        @Override
        public String name() {
            return "packet";
        }

        @Override
        public byte systemCodecID() {
            return -1;
        }
    }
}
