package io.tarn.query.layer;

import java.util.Optional;

/** The table that a layer keeps. Each change shows to readers whole or not at all. Only {@link #mark} is thread-safe. */
public interface Target extends AutoCloseable {
    /** Empty if the layer has no table. */
    Optional<Mark> mark();

    /** The mark that this object last stored, if {@link #update} checks by itself that the table still has it. */
    default Optional<Mark> rememberedMark() {
        return Optional.empty();
    }

    /** Fails if the name is someone else's. */
    void checkOwnership();

    /** Fails if a rebuild from these inputs would be refused. */
    void check(Inputs inputs);

    /** @return the rows written */
    long rebuild(Inputs inputs);

    /**
     * Applies what changed since {@code old}, or throws {@link NeedsRebuild} having changed nothing.
     *
     * @return the rows written or deleted
     */
    long update(Inputs inputs, Mark old);

    /** Records that the rows as they are reflect these inputs too. */
    void keep(Inputs inputs, Mark old);

    /** Called once those who waited for a refresh have their answer. What it does only speeds up the next. */
    default void prepare() {}

    /** Called when the layer is idle. */
    default void tidy() {}

    @Override
    void close();
}
