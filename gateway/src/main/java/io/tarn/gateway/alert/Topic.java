package io.tarn.gateway.alert;

import java.util.List;

/** What an alert can tell of. */
public enum Topic {
    FAILURE,
    LAG,
    RECOVERY,
    /** A job's sync, or a load's run. */
    SYNC,
    REFRESH,
    SCHEMA_CHANGE,
    TEST;

    static final List<Topic> OF_INCIDENTS = List.of(FAILURE, LAG, RECOVERY);
}
