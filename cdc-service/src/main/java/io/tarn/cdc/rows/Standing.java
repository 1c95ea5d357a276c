package io.tarn.cdc.rows;

/** How a lake table stands to the event being read. */
public enum Standing {
    /** The table already has the event, or gets it some other way. */
    ELSEWHERE,
    /** Some of the table's rows may be newer than the event. Only a change that states a whole row is safe. */
    BLURRED,
    /** The table is as the source was just before the event. */
    EXACT
}
