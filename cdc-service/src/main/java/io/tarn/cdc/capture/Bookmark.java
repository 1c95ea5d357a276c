package io.tarn.cdc.capture;

import io.tarn.cdc.binlog.Position;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint of a job's commit. The definitions and tables that go with it are in {@link Tables}.
 *
 * @param position null for a job that reads no binlog
 * @param lastTable the last number given to a lake table
 * @param sequence the last number given to a change in a history
 * @param discovered the fingerprint of the selection, if the job knows all of its tables
 * @param freshAt the commit holds all that the source had at this time
 */
public record Bookmark(
        int format,
        JobSpec.Mode mode,
        @Nullable Position position,
        int lastTable,
        long sequence,
        @Nullable Integer discovered,
        @Nullable Instant freshAt) {
    static final int FORMAT = 1;

    public static Bookmark parse(@Nullable String checkpoint, JobSpec.Mode mode) {
        return checkpoint == null
                ? new Bookmark(FORMAT, mode, null, 0, 0, null, null)
                : Json.read(checkpoint, Bookmark.class);
    }

    /** The modes that keep whole copies can take over from each other. The others' tables mean something else. */
    public void checkCanContinueAs(JobSpec.Mode wanted) {
        var copies = Set.of(JobSpec.Mode.SNAPSHOT_THEN_STREAM, JobSpec.Mode.FULL_REFRESH);
        if (mode != wanted && !copies.containsAll(List.of(mode, wanted))) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the job's tables were made in the mode %s, and cannot go on in %s. Use another job, or delete this one and make it again with 'existing: replace'."
                            .formatted(Json.write(mode), Json.write(wanted)));
        }
    }
}
