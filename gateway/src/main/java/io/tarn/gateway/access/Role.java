package io.tarn.gateway.access;

/** What someone may do. */
public enum Role {
    /** Reads and runs SQL, but changes nothing. */
    VIEWER,
    ADMIN
}
