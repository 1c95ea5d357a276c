package io.tarn.common.cluster;

import java.util.Collection;

/** How a service runs its units of one kind. The calls may wait, and those for one name never overlap. */
public interface Worker {
    /** The units that should have an owner, paused ones included. A cluster asks every second. */
    Collection<String> names();

    /** The unit is now this instance's. It is called again if it throws, and may find the unit running already. */
    void start(String name);

    /** The unit is no longer this instance's: stop it and forget it, but leave its data. It may not be running. */
    void stop(String name);
}
