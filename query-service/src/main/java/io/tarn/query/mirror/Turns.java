package io.tarn.query.mirror;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs the messages of a stream or chunk one after another. The first to fail ends it. */
final class Turns {
    private static final Set<ErrorCode> BLAMING_THE_QUERY = EnumSet.of(
            ErrorCode.INVALID_SQL,
            ErrorCode.UNKNOWN_TABLE,
            ErrorCode.UNKNOWN_COLUMN,
            ErrorCode.TOO_LARGE,
            ErrorCode.TIMED_OUT);

    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
    private long due;

    static TarnException broken(String cause) {
        return new TarnException(ErrorCode.STREAM_BROKEN, cause + ". The stream starts again from its last commit.");
    }

    /** The user wrote none of a mirror's queries, so their failures are the server's, and worth another try. */
    static TarnException explain(Throwable thrown) {
        var failure = TarnException.from(thrown);
        return BLAMING_THE_QUERY.contains(failure.code())
                ? new TarnException(
                        ErrorCode.CLICKHOUSE_ERROR,
                        "ClickHouse refused a step of the mirror: " + failure.detail(),
                        failure)
                : failure;
    }

    synchronized <T> CompletableFuture<T> take(long sequence, Supplier<T> work) {
        long expected = due++;
        var result = last.thenApplyAsync(
                _ -> {
                    if (sequence != expected) {
                        throw broken("message %d came where %d was due".formatted(sequence, expected));
                    }
                    return work.get();
                },
                Thread::startVirtualThread);
        last = result;
        return result;
    }

    /** Runs once all before it have ended, well or not. */
    synchronized CompletableFuture<Nothing> end(Runnable work) {
        var result = last.handleAsync(
                (_, _) -> {
                    work.run();
                    return Nothing.NOTHING;
                },
                Thread::startVirtualThread);
        last = result.thenRun(() -> {
            throw broken("the session has ended");
        });
        return result;
    }
}
