package io.tarn.common.cluster;

import io.tarn.common.state.Sql;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Named locks across the cluster. Each is a row that goes with its member's, so the dead hold none. */
final class Locks {
    private static final Duration LOOK_EVERY = Duration.ofMillis(25);

    private final Sql sql;
    private final String member;
    private final Turns turns = new Turns();

    Locks(Sql sql, String member) {
        this.sql = sql;
        this.member = member;
    }

    <T> T holding(String name, Supplier<T> work) {
        return turns.holding(name, () -> {
            try {
                while (!take(name)) {
                    LockSupport.parkNanos(LOOK_EVERY.toNanos());
                }
                return work.get();
            } finally {
                release(name);
            }
        });
    }

    private boolean take(String name) {
        return sql.update("""
                        INSERT INTO locks (name, member) SELECT $1, id FROM members WHERE id = $2
                        ON CONFLICT (name) DO UPDATE SET member = $2 WHERE locks.member = $2""", name, member) > 0;
    }

    /** Keeps trying in the background, or the others would wait as long as this member lives. */
    private void release(String name) {
        try {
            sql.update("DELETE FROM locks WHERE name = $1 AND member = $2", name, member);
        } catch (Exception _) {
            Thread.startVirtualThread(() -> {
                LockSupport.parkNanos(Roster.BEAT.toNanos());
                turns.run(name, () -> release(name));
            });
        }
    }
}
