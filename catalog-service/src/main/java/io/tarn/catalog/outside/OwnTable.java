package io.tarn.catalog.outside;

import io.tarn.common.outside.OutsideTable;
import io.tarn.common.stream.TableName;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A table that a stream has made in an outside catalog.
 *
 * @param number the stream's own for it
 * @param lastCommit the stream's last that changed it
 */
record OwnTable(
        String uuid,
        TableName name,
        int number,
        String location,
        long lastCommit,
        @Nullable Long behindSince) {
    /** The property in which the table repeats {@code lastCommit}, in the same atomic change as that commit's rows. */
    static final String LAST_COMMIT = "tarn.last-commit";

    /** Whether it is this table, and not another under its name. */
    boolean is(OutsideTable found) {
        return uuid.equals(found.metadata().uuid());
    }

    /** Whether it has had every commit and no later one, and is still in the folder that Tarn may tidy. */
    boolean isIntact(OutsideTable found) {
        return is(found)
                && lastCommitOf(found.metadata()) == lastCommit
                && location.equals(found.metadata().location());
    }

    static long lastCommitOf(TableMetadata table) {
        var number = table.property(LAST_COMMIT, "");
        return number.matches("\\d{1,18}") ? Long.parseLong(number) : 0;
    }
}
