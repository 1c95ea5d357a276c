package io.tarn.common.stream;

import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongFunction;

/** Lets a sender run a few messages ahead of their replies, and no further. The bus has no back-pressure of its own. */
final class Window {
    private static final int CREDITS = 4;

    private final Deque<Future<?>> unanswered = new ArrayDeque<>();
    private long sequence;

    /** Sends the message that {@code request} makes of the next sequence number. */
    <R> Future<R> send(LongFunction<Future<R>> request) {
        while (unanswered.size() >= CREDITS) {
            unanswered.removeFirst().await();
        }
        var reply = request.apply(sequence++);
        unanswered.addLast(reply);
        return reply;
    }

    /** Sends, and waits for this reply and all before it. */
    <R> R call(LongFunction<Future<R>> request) {
        var reply = send(request);
        while (!unanswered.isEmpty()) {
            unanswered.removeFirst().await();
        }
        return reply.await();
    }
}
