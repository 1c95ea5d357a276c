package io.tarn.cdc.rows;

/** The binlog does not say enough to follow a change exactly. The message says why, as a reason for a reload. */
final class NotReplayable extends RuntimeException {
    NotReplayable(String reason) {
        super(reason);
    }
}
