package io.tarn.catalog.rest;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;

/** What the commits of tables and views have in common. */
final class Updates {
    private static final int ATTEMPTS = 10;

    private static final LoadingCache<TableIdentifier, Lock> TURNS =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build(_ -> new ReentrantLock(true));

    private Updates() {}

    /** This instance's commits to one table take turns, so that none writes a file only to lose to another. */
    static <T> T inTurn(TableIdentifier name, Supplier<T> commit) {
        var turn = TURNS.get(name);
        turn.lock();
        try {
            return commit.get();
        } finally {
            turn.unlock();
        }
    }

    /** A commit that loses a race is tried again, for as long as its requirements still hold. */
    static <T> T retrying(Supplier<T> commit) {
        for (int attempt = 1; ; attempt++) {
            try {
                return commit.get();
            } catch (TarnException e) {
                boolean lostRace = e.code() == ErrorCode.COMMIT_CONFLICT || e.code() == ErrorCode.TABLE_NOT_OWNED;
                if (!lostRace || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Turns the failures of Iceberg's builders into refusals. */
    static <T> T build(TableIdentifier name, Supplier<T> builder) {
        try {
            return builder.get();
        } catch (RetryableValidationException e) {
            throw new CommitFailedException(e, "Validation failed, please retry: %s", e.getMessage());
        } catch (NullPointerException | IllegalStateException e) {
            // They fail in these ways for a schema, spec or order that is not there or does not fit the format version.
            throw TarnException.invalid("the request would leave %s invalid: %s".formatted(name, e.getMessage()));
        }
    }
}
