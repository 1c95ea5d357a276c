package io.tarn.query.refresh;

import io.tarn.common.state.Database;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Mark;
import java.util.Map;
import java.util.Objects;

/** Keeps the writer from expiring the snapshots that a layer reads, or will need to find what has changed since. */
record Holds(Database database, String layer) {
    /** For a week at most, so that a forgotten layer does not keep old files for ever. */
    void add(Inputs inputs) {
        database.update("""
                INSERT INTO snapshot_holds SELECT $1, unnest($2::bigint[]), now() + interval '7 days'
                ON CONFLICT (holder, snapshot_id) DO UPDATE SET until = excluded.until""", holder(), snapshots(inputs.marks()));
    }

    void keepOnly(Map<String, Mark.Input> reflected) {
        database.update(
                "DELETE FROM snapshot_holds WHERE holder = $1 AND snapshot_id != ALL ($2::bigint[])",
                holder(),
                snapshots(reflected));
    }

    private String holder() {
        return "layer/" + layer;
    }

    private static Long[] snapshots(Map<String, Mark.Input> inputs) {
        return inputs.values().stream()
                .map(Mark.Input::snapshot)
                .filter(Objects::nonNull)
                .distinct()
                .toArray(Long[]::new);
    }
}
