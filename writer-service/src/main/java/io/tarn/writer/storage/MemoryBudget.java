package io.tarn.writer.storage;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that buffered rows may take, over all sessions and loads. */
public final class MemoryBudget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();
    private final AtomicInteger holders = new AtomicInteger();

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    public long used() {
        return used.get();
    }

    public Share newShare() {
        return new Share();
    }

    /** What one thread holds. Only that thread can write it out. */
    public final class Share {
        private long held;

        private Share() {}

        public long held() {
            return held;
        }

        public void hold(long bytes) {
            used.addAndGet(bytes - held);
            holders.addAndGet(Long.signum(bytes) - Long.signum(held));
            held = bytes;
        }

        /** A holder with far less than its part is spared: its files would be tiny, and would free little. */
        public boolean mustSpill() {
            return used.get() > limit && held * holders.get() * 4 > limit;
        }
    }
}
