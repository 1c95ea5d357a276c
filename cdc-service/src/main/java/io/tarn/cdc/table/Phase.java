package io.tarn.cdc.table;

/** Where a lake table stands. */
public enum Phase {
    /** For a load to begin. */
    WAITING,
    LOADING,
    CURRENT,
    /** Its source table is gone. */
    DROPPED,
    /** The job no longer selects it. */
    LEFT;

    public boolean isActive() {
        return this != DROPPED && this != LEFT;
    }
}
