package io.tarn.query.load.run;

import io.tarn.common.stream.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Staged rows, and the table that they are for. It is kept in PostgreSQL until they are there.
 *
 * @param lastBlock the highest block number in the target before any part was moved
 */
public record Handover(
        TableName stage,
        TableName target,
        boolean moves,
        long lastBlock,
        @Nullable Removal removal) {
    /**
     * The rows that must leave the target first.
     *
     * @param keys the table that the condition reads. It is dropped once they have left.
     */
    public record Removal(TableName keys, String condition) {}

    Handover after(@Nullable Removal first) {
        return new Handover(stage, target, moves, lastBlock, first);
    }
}
