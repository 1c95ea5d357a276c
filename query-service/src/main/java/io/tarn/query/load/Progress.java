package io.tarn.query.load;

import io.tarn.common.load.LoadStatus;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.run.Handover;
import io.tarn.query.load.type.ColumnType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a load has done.
 *
 * @param targetId the UUID of the table that holds its rows
 * @param restore names the restore that brought this back, until the target is known to be fit to go on in
 * @param types those inferred for the fields of a text
 * @param done whether it has once had all that its source held
 */
record Progress(
        String id,
        Route route,
        @Nullable String targetId,
        @Nullable String restore,
        @Nullable Position position,
        Map<String, ColumnType> types,
        @Nullable Pending pending,
        @Nullable Instant windowEnd,
        boolean done,
        long runs,
        long records,
        long rows,
        long deadLetters,
        long objects) {
    /**
     * A run whose rows are staged. From here on it is never read again, only published.
     *
     * @param after null for a retry of dead letters
     * @param retried the dead letters that it takes out
     */
    record Pending(
            List<Handover> handovers,
            Instant stagedAt,
            @Nullable Position after,
            LoadStatus.Run run,
            long objects,
            long retried) {}
}
