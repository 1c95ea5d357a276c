package io.tarn.common.job;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** @param equal whether the lake equalled the source, before any repair */
public record Verification(boolean equal, boolean repaired, Map<String, Table> tables) {
    /**
     * @param differing how many keys differ
     * @param differences the first of them
     * @param problem why the rows could not be compared: the two sides differ in their tables or columns
     */
    public record Table(
            long sourceRows,
            long lakeRows,
            long differing,
            List<Difference> differences,
            @Nullable String problem) {}

    public record Difference(Kind kind, Map<String, @Nullable String> key) {}

    public enum Kind {
        /** Only in the source. */
        MISSING,
        /** Only in the lake. */
        EXTRA,
        CHANGED
    }
}
