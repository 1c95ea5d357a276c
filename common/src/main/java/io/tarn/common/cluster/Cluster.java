package io.tarn.common.cluster;

import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.vertx.core.Future;
import java.util.function.Supplier;

/** Decides which instance does what. One JVM is a cluster in which everything is this instance's. */
public interface Cluster {
    /** A worker at work. */
    interface Shift {
        /** Stops this instance's units and hands them to others. */
        Future<Nothing> end();
    }

    /**
     * Starts this instance's share of the worker's units in the background, and keeps it even as instances come and
     * go. A unit that is defined later is started by the service itself, on the request that tells of it.
     */
    Shift work(String kind, Worker worker);

    /** Takes a new token of the unit's lease. Fails with {@code FENCED} unless the unit is this instance's. */
    long claim(Unit unit);

    /** Fails with {@code FENCED} unless the unit is this instance's: for the moment before a step that takes no token. */
    void confirm(Unit unit);

    /** Runs work while no one else, in any instance, holds the lock of this name. It is not reentrant. */
    <T> T holding(String lock, Supplier<T> work);

    /** Tells the others what this instance serves, once its services have started. It waits a while for all to hear. */
    void greet();

    /** Tells the others that this instance is gone, once its services have stopped. */
    void leave();
}
