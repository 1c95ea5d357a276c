package io.tarn.query.mirror;

import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Failures;
import io.tarn.query.clickhouse.Quote;

/**
 * Keeps ClickHouse from merging a load's first parts while the load needs the cores. One wide merge afterwards is less
 * work, too. A store is published only by the session that made it, so a pause that a kill leaves behind goes with its table.
 */
final class MergePause {
    /** Well below the 150 parts at which older servers slow inserts down. */
    private static final int MOST_INSERTS = 50;

    private final Server server;
    private final Store store;
    private int inserts;
    private boolean paused;

    MergePause(Server server, Store store) {
        this.server = server;
        this.store = store;
    }

    synchronized void beforeInsert() {
        inserts++;
        if (inserts == 2 && isLocalAndUnpartitioned()) {
            pause();
        } else if (inserts > MOST_INSERTS) {
            end();
        }
    }

    synchronized void end() {
        if (paused) {
            server.execute("SYSTEM START MERGES " + Quote.name(store.data()));
            paused = false;
        }
    }

    private boolean isLocalAndUnpartitioned() {
        var layout = store.blueprint().layout();
        return layout.partitionBy() == null && Engine.of(layout).prefix().isEmpty();
    }

    private void pause() {
        try {
            server.execute("SYSTEM STOP MERGES " + Quote.name(store.data()));
            paused = true;
        } catch (TarnException refused) {
            if (!Failures.is(refused, "ACCESS_DENIED")) {
                throw refused;
            }
        }
    }
}
