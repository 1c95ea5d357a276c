package io.tarn.query.mirror;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The blocks of one INSERT, on their way from the thread that adds them to the one that sends them. */
final class Insert {
    /** It holds one of the mirror's threads, and ClickHouse gives up on a client that is silent for 30 seconds. */
    private static final Duration LONGEST_OPEN = Duration.ofSeconds(5);

    private static final int MOST_BLOCKS_AHEAD = 2;

    private final Deque<NativeBlock> blocks = new ArrayDeque<>();
    private final List<NativeBlock.Heading> headings;
    private long rows;
    private long bytes;
    private boolean started;
    private boolean ended;

    Insert(NativeBlock first) {
        headings = first.headings();
        append(first);
    }

    List<NativeBlock.Heading> headings() {
        return headings;
    }

    synchronized long rows() {
        return rows;
    }

    synchronized long bytes() {
        return bytes;
    }

    /** Returns whether this is the first call. From then on, adding waits for the sender. */
    synchronized boolean start() {
        boolean first = !started;
        started = true;
        return first;
    }

    /** False if it takes no more. */
    synchronized boolean add(NativeBlock block) {
        while (started && !ended && blocks.size() >= MOST_BLOCKS_AHEAD) {
            pause(LONGEST_OPEN.toNanos());
        }
        if (!ended) {
            append(block);
            notifyAll();
        }
        return !ended;
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    /** Returns once it has ended, which it does by itself if its rows come slowly. */
    void writeTo(OutputStream out) throws IOException {
        long deadline = System.nanoTime() + LONGEST_OPEN.toNanos();
        var buffer = ByteBuffer.allocate(0);
        for (var block = next(deadline); block != null; block = next(deadline)) {
            buffer = block.encode(buffer);
            out.write(buffer.array(), 0, buffer.position());
        }
    }

    private synchronized @Nullable NativeBlock next(long deadline) {
        while (!ended && blocks.isEmpty() && deadline - System.nanoTime() > 0) {
            pause(deadline - System.nanoTime());
        }
        ended |= deadline - System.nanoTime() <= 0;
        notifyAll();
        return blocks.pollFirst();
    }

    private void append(NativeBlock block) {
        blocks.addLast(block);
        rows += block.rows();
        bytes += block.byteSize();
    }

    private void pause(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Turns.broken("an insert was interrupted");
        }
    }
}
