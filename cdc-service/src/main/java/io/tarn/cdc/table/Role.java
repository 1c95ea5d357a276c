package io.tarn.cdc.table;

/** Why a job keeps a lake table. */
public enum Role {
    /** The source table's rows as they are. */
    COPY,
    /** Every change to the source table. */
    HISTORY,
    /** The rows of a table that has no copy, kept only to work out what foreign key actions did. */
    CASCADE_STATE
}
