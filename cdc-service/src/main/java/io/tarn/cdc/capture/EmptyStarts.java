package io.tarn.cdc.capture;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.Phase;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Starts tables with no rows, for a job that takes no snapshots. Their events cannot wait for the stream to catch up, so
 * they are read with today's definitions, and nothing is committed until the stream has shown that those held throughout.
 */
final class EmptyStarts {
    private final Workspace job;
    private final Map<SourceName, Long> describedBefore = new HashMap<>();
    private long provenAt;

    EmptyStarts(Workspace job) {
        this.job = job;
    }

    void startWaiting(boolean discover) {
        if (job.hasWholeTables()) {
            return;
        }
        var ancestors = CascadeNeeds.reconcile(job);
        if (discover || !ancestors.isEmpty() || !job.tables().in(Phase.WAITING).isEmpty()) {
            var survey = Survey.plan(job, ancestors, discover).get();
            survey.accept(job, Set.of()).forEach(job.lifecycle()::startEmpty);
            survey.definitions().keySet().forEach(table -> describedBefore.put(table, survey.takenBefore()));
            provenAt = survey.takenBefore();
        }
    }

    boolean areProven(long mark) {
        return mark >= provenAt;
    }

    /** Whether the table's definition is from after this mark. */
    boolean isAhead(SourceName table, long mark) {
        return mark <= describedBefore.getOrDefault(table, -1L);
    }

    void checkUnchanged(SourceName table, long mark) {
        if (isAhead(table, mark)) {
            throw new TarnException(
                    ErrorCode.CHANGE_NOT_REPLICABLE,
                    "table %s was changed by DDL after the job's start position, so its earlier columns are unknown. Start from a later position, or exclude the table."
                            .formatted(table));
        }
    }
}
