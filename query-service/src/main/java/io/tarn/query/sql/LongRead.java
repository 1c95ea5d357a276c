package io.tarn.query.sql;

import io.tarn.common.problem.TarnException;
import io.tarn.query.lake.Holds;
import io.tarn.query.lake.Version;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a query's snapshots once it has run for a while. The writer keeps recent ones by itself, so most queries pay nothing. */
final class LongRead implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LongRead.class);
    private static final Duration HOLD_AFTER = Duration.ofMillis(Long.getLong("tarn.sql.holdAfterMillis", 30_000));

    private final Set<Long> snapshots = ConcurrentHashMap.newKeySet();
    private final CountDownLatch ended = new CountDownLatch(1);

    LongRead(Holds holds, Duration timeout) {
        Thread.startVirtualThread(() -> {
            try {
                if (!ended.await(HOLD_AFTER.toMillis(), TimeUnit.MILLISECONDS)) {
                    holds.add(snapshots, timeout);
                    ended.await();
                    holds.keepOnly(List.of());
                }
            } catch (InterruptedException | TarnException e) {
                LOG.warn("Cannot hold the snapshots of a long query. {}", e.getMessage());
            }
        });
    }

    void note(Version version) {
        if (version.snapshot() != null) {
            snapshots.add(version.snapshot().snapshotId());
        }
    }

    @Override
    public void close() {
        ended.countDown();
    }
}
