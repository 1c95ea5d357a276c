package io.tarn.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A message as it is written. */
public final class Output {
    private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

    Output() {}

    /** The buffer to write to, with room for this much more. */
    public ByteBuffer room(long bytes) {
        if (buffer.remaining() < bytes) {
            int capacity = Math.toIntExact(Math.max(buffer.position() + bytes, buffer.capacity() * 3L / 2));
            buffer =
                    ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
        }
        return buffer;
    }

    void writeByte(int value) {
        room(1).put((byte) value);
    }

    void writeInt(int value) {
        room(Integer.BYTES).putInt(value);
    }

    void writeLong(long value) {
        room(Long.BYTES).putLong(value);
    }

    void writeBytes(byte[] value) {
        room(Integer.BYTES + (long) value.length).putInt(value.length).put(value);
    }

    void writeText(String value) {
        writeBytes(value.getBytes(UTF_8));
    }

    Packet toPacket() {
        return new Packet(buffer.flip());
    }
}
