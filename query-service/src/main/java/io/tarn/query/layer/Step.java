package io.tarn.query.layer;

import io.tarn.query.lake.Version;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a table's history. The rows of {@code to} are those of {@code from}, less the removed, plus the added.
 *
 * @param removed a query; null if there are none
 * @param added a query; null if there are none
 */
public record Step(
        Version from,
        Version to,
        @Nullable String removed,
        @Nullable String added) {
    public Stream<String> changed() {
        return Stream.of(removed, added).filter(Objects::nonNull);
    }
}
