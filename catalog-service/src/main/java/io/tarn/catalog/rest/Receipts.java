package io.tarn.catalog.rest;

import io.tarn.catalog.store.Commits;
import io.tarn.catalog.store.Receipt;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.vertx.sqlclient.Row;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives each request with an {@code Idempotency-Key} one outcome. An attempt is not looked up first. It just runs, and
 * whichever attempt first stores a receipt decides: one that succeeds does so in its own transaction, and one that is
 * refused does so before it answers. So a refusal is never sent for a request that was applied or still could be.
 */
public final class Receipts {
    /** What clients are promised. Receipts are kept twice as long. */
    static final Duration LIFETIME = Duration.ofMinutes(30);

    private final Database database;

    public Receipts(Database database) {
        this.database = database;
    }

    /** @param replay answers for an earlier success whose reply was not stored */
    Reply answer(RestCall call, Function<RestCall, Reply> change, Function<RestCall, Reply> replay) {
        var receipt = call.receipt();
        try {
            return change.apply(call);
        } catch (RuntimeException failure) {
            var refusal = RestErrors.ofChange(failure);
            if (receipt == null || refusal.status() >= 500 || store(database, receipt, refusal)) {
                return refusal;
            }
            return database.first(
                            "SELECT request, status, body FROM catalog_receipts WHERE key = $1 AND caller = $2",
                            receipt.key(),
                            receipt.caller())
                    .map(stored -> repeat(receipt, stored, () -> replay.apply(call)))
                    .orElseThrow();
        }
    }

    /** Makes a change in one transaction with its receipt. */
    Reply transaction(RestCall call, Function<Sql, Reply> change) {
        return database.transaction(sql -> {
            var reply = change.apply(sql);
            storeFirst(sql, call, reply);
            return reply;
        });
    }

    /** The steps of a commit, followed by its receipt. */
    static Commits.Steps after(List<Consumer<Sql>> checks, RestCall call) {
        return new Commits.Steps(_ -> {}, sql -> {
            checks.forEach(check -> check.accept(sql));
            storeFirst(sql, call, null);
        });
    }

    public void forgetOld() {
        database.update(
                "DELETE FROM catalog_receipts WHERE at < now() - make_interval(mins => $1)",
                Math.toIntExact(2 * LIFETIME.toMinutes()));
    }

    private static void storeFirst(Sql transaction, RestCall call, @Nullable Reply reply) {
        var receipt = call.receipt();
        if (receipt != null && !store(transaction, receipt, reply)) {
            throw Receipt.alreadyStored();
        }
    }

    /** Waits for a transaction that is storing the same key. Returns whether this one was the first. */
    private static boolean store(Sql sql, Receipt receipt, @Nullable Reply reply) {
        return sql.update(
                        "INSERT INTO catalog_receipts (key, caller, request, status, body) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                        receipt.key(),
                        receipt.caller(),
                        receipt.request(),
                        reply == null ? null : reply.status(),
                        reply == null ? null : reply.body())
                == 1;
    }

    private static Reply repeat(Receipt receipt, Row stored, Supplier<Reply> replay) {
        if (stored.getLong("request") != receipt.request()) {
            return RestErrors.error(
                    422,
                    "UnprocessableEntityException",
                    "the Idempotency-Key was used for another request. Make a new key for each.");
        }
        if (stored.getInteger("status") != null) {
            return new Reply(stored.getInteger("status"), stored.getBuffer("body"), null);
        }
        try {
            return replay.get();
        } catch (RuntimeException e) {
            // Any refusal would have the client delete the files of its commit.
            return RestErrors.outcomeUnknown(
                    "the request was applied, but its result cannot be shown: " + e.getMessage());
        }
    }
}
