package io.tarn.cdc.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EventStreamTest {
    private static final long FOUR_GIB = 1L << 32;

    @Test
    void offsetsGoOnPastFourGibibytes() {
        assertThat(EventStream.unwrap(FOUR_GIB - 100, 50)).isEqualTo(FOUR_GIB + 50);
        assertThat(EventStream.unwrap(FOUR_GIB + 50, 80)).isEqualTo(FOUR_GIB + 80);
    }

    @Test
    void aHeartbeatForAnEarlierPlaceMovesNothing() {
        assertThat(EventStream.unwrap(1_000, 157)).isEqualTo(1_000);
    }
}
