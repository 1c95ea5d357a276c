package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * One step in a stream to the writer. None shows to readers before the next commit.
 *
 * <p>The producer numbers its tables, and never uses a number twice. Names need only be distinct at a commit, so two
 * tables can swap theirs.
 */
public sealed interface Change {
    int table();

    /** Says, first in each session, what a table of an earlier commit looks like. A new partitioning or retention takes effect. */
    record Declare(int table, TableShape shape) implements Change {}

    /** Makes an empty table. The commit fails with {@code TABLE_NOT_OWNED} if the name is someone else's. */
    record Create(int table, TableName name, TableShape shape) implements Change {}

    /** @param operations one for each row, applied in order */
    record Rows(int table, Batch batch, List<Operation> operations) implements Change {}

    /**
     * Changes columns, key or partitioning in place. Types change only as Iceberg can promote them.
     *
     * @param formerNames for each column that keeps its values, the name it had; the others are new, and null in old rows
     */
    record Alter(int table, TableShape shape, Map<String, String> formerNames) implements Change {}

    record Rename(int table, TableName name) implements Change {}

    record Truncate(int table) implements Change {}

    /** Sets the table property {@code tarn.dropped}. The table keeps its rows, and can still be renamed or loaded. */
    record MarkDropped(int table) implements Change {}

    /** Removes the table and its files. */
    record Remove(int table) implements Change {}

    /**
     * Forgets the table's rows and truncations since the last commit, and any adopted load. The table counts as
     * behind from that commit until a load of it is published, in later sessions too.
     */
    record Freeze(int table) implements Change {}

    /**
     * From here on the table's rows and look-ups go to this load, whose chunks are all staged. Commits leave it
     * out, and a new session forgets what was applied to it.
     */
    record Adopt(int table, UUID load) implements Change {}

    /** The next commit makes the adopted load the table's whole content, shape and name, creating it if need be. */
    record Publish(int table, TableName name) implements Change {}
}
