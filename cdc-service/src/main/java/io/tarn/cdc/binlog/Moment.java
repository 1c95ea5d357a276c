package io.tarn.cdc.binlog;

import java.time.Instant;

/**
 * Where and when an event was logged.
 *
 * @param mark the end of the event, as is {@code offset}
 * @param seconds when it ran, by the source's clock
 */
public record Moment(long mark, String file, long offset, long seconds) {
    public static final Moment NONE = new Moment(0, "", 0, 0);

    public Moment at(long otherSeconds) {
        return new Moment(mark, file, offset, otherSeconds);
    }

    public String place() {
        return file + ":" + offset;
    }

    public Instant time() {
        return Instant.ofEpochSecond(seconds);
    }
}
