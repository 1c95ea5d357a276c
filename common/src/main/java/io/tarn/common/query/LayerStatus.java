package io.tarn.common.query;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a layer is doing.
 *
 * @param error why the layer waits or has failed
 * @param snapshots the one of each lake table that the layer reflects
 * @param lagSeconds the age of the oldest change in the lake that the layer lacks
 * @param refreshes since the layer was last started
 * @param rollupSql how BI tools get a gold layer's measures at a coarser grain
 * @param warnings where its values may differ from the lake's
 */
public record LayerStatus(
        State state,
        @Nullable String error,
        Map<String, Long> snapshots,
        @Nullable Double lagSeconds,
        long refreshes,
        @Nullable Refresh lastRefresh,
        @Nullable String rollupSql,
        List<String> warnings) {
    public enum State {
        /** An input does not exist yet. */
        WAITING,
        REFRESHING,
        CURRENT,
        /** Its inputs have changed, and its next refresh is not due yet. */
        BEHIND,
        PAUSED,
        FAILED
    }

    public enum Method {
        INCREMENTAL,
        REBUILD
    }

    /** @param rows written or deleted */
    public record Refresh(Instant at, Method method, String reason, double seconds, long rows) {}
}
