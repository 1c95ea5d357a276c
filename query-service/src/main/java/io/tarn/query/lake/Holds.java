package io.tarn.query.lake;

import io.tarn.common.state.Database;
import java.time.Duration;
import java.util.Collection;

/** Keeps the writer from expiring snapshots that are being read, or that a layer needs to find what has changed since. */
public record Holds(Database database, String holder) {
    /** @param longest so that a holder that is gone does not keep old files for ever */
    public void add(Collection<Long> snapshots, Duration longest) {
        database.update("""
                INSERT INTO snapshot_holds SELECT DISTINCT $1::text, unnest($2::bigint[]), now() + $3::bigint * interval '1 second'
                ON CONFLICT (holder, snapshot_id) DO UPDATE SET until = excluded.until""", holder, snapshots.toArray(Long[]::new), longest.toSeconds());
    }

    public void keepOnly(Collection<Long> snapshots) {
        database.update(
                "DELETE FROM snapshot_holds WHERE (holder = $1 AND snapshot_id != ALL ($2::bigint[])) OR until < now()",
                holder,
                snapshots.toArray(Long[]::new));
    }
}
