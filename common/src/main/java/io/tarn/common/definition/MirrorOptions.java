package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

/**
 * The choices of a job whose destination is ClickHouse.
 *
 * @param create for all tables, where their own {@code create} is silent
 * @param writeThreads how many statements ClickHouse gets at once
 * @param batchSize the rows after which an insert is sent
 */
public record MirrorOptions(
        IfExists ifExists, Nulls nulls, TableLayout create, Integer writeThreads, Integer batchSize) {
    /** What to do about a table that has the name, and is not the job's. */
    public enum IfExists {
        STOP,
        KEEP,
        REPLACE
    }

    public MirrorOptions {
        ifExists = requireNonNullElse(ifExists, IfExists.STOP);
        nulls = requireNonNullElse(nulls, Nulls.KEEP);
        create = requireNonNullElse(create, TableLayout.DEFAULTS);
        writeThreads = Fields.between("write_threads", requireNonNullElse(writeThreads, 4), 1, 64);
        batchSize = Fields.between("batch_size", requireNonNullElse(batchSize, 1_000_000), 1, 10_000_000);
    }
}
