package io.tarn.cdc.binlog;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.tarn.cdc.type.ByteCursor;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.Consumer;

/** A transaction that {@code binlog_transaction_compression} has packed into one event. */
final class Payload {
    private static final int END_OF_FIELDS = 0;
    private static final int COMPRESSION_FIELD = 2;
    private static final int ZSTD = 0;

    private Payload() {}

    /** Unpacks one event at a time, since the whole may not fit in memory. */
    static void unpack(Event payload, Consumer<Event> events) {
        var fields = payload.read();
        boolean compressed = true;
        for (long field = fields.lengthEncoded(); field != END_OF_FIELDS; field = fields.lengthEncoded()) {
            int length = (int) fields.lengthEncoded();
            if (field == COMPRESSION_FIELD) {
                compressed = fields.bytes()[fields.position()] == ZSTD;
            }
            fields.skip(length);
        }
        var packed = new ByteArrayInputStream(fields.bytes(), fields.position(), fields.remaining());
        try (var in = compressed ? new ZstdInputStreamNoFinalizer(packed) : packed) {
            for (var header = in.readNBytes(Event.HEADER); header.length > 0; header = in.readNBytes(Event.HEADER)) {
                var bytes = Arrays.copyOf(header, new ByteCursor(header, Event.LENGTH_AT, Event.HEADER).i32());
                new DataInputStream(in).readFully(bytes, Event.HEADER, bytes.length - Event.HEADER);
                events.accept(Event.parse(bytes, 0, bytes.length));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
