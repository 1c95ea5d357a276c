package io.tarn.query.load.feed;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A load's source. One thread uses it, but the parts of a delivery are read at once. */
public interface Feed extends AutoCloseable {
    /** Where the load goes on: from what is saved, else from where its definition says. */
    Position start(@Nullable Position saved);

    /** All that the source has now, beyond the position. */
    Backlog look(Position position);

    /** Rows from the source's beginning, of which a preview reads the first. Empty if it has none. */
    Optional<Rows> sample();

    /** Told once the target reflects the position. */
    default void reached(Position position) {}

    @Override
    default void close() {}

    interface Backlog {
        /** The objects, messages or snapshots between the position and this backlog's end. */
        long size(Position position);

        /** What one run should take. Empty once the position is at this backlog's end. */
        Optional<Delivery> next(Position position);

        /** False if the source had more than one backlog holds. */
        default boolean isWhole() {
            return true;
        }
    }
}
