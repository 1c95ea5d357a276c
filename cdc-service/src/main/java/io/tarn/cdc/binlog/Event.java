package io.tarn.cdc.binlog;

import io.tarn.cdc.type.ByteCursor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.InflaterInputStream;

/**
 * One event of the binlog. Its body lies in the connection's buffer, until the next event is read.
 *
 * @param seconds when its statement began, by the source's clock
 * @param serverId of the server that first ran it
 * @param end the lower 32 bits of the next event's offset, or 0 for an event that is not in the file
 */
record Event(int type, long seconds, long serverId, long length, long end, int flags, ByteCursor body) {
    static final int HEADER = 19;
    static final int LENGTH_AT = 9;

    static Event parse(byte[] bytes, int from, int to) {
        var in = new ByteCursor(bytes, from, to);
        long seconds = in.u32();
        int type = in.u8();
        long serverId = in.u32();
        long length = in.u32();
        long end = in.u32();
        return new Event(type, seconds, serverId, length, end, in.u16(), in);
    }

    /** A cursor of one's own over the body. */
    ByteCursor read() {
        return new ByteCursor(body.bytes(), body.position(), body.limit());
    }

    /** The rest of an event that MariaDB's {@code log_bin_compress} has packed. */
    static ByteCursor inflate(ByteCursor packed) {
        packed.skip(packed.u8() & 0x07);
        try (var in = new InflaterInputStream(
                new ByteArrayInputStream(packed.bytes(), packed.position(), packed.remaining()))) {
            var bytes = in.readAllBytes();
            return new ByteCursor(bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
