package io.tarn.common.problem;

/** What went wrong, and through its HTTP status whose fault it is: the user's, an outside system's or ours. */
public enum ErrorCode {
    INVALID_REQUEST(400),
    UNAUTHORIZED(401),
    FORBIDDEN(403),
    NOT_FOUND(404),
    METHOD_NOT_ALLOWED(405),
    CONFLICT(409),
    IN_USE(409),
    TOO_LARGE(413),
    TOO_MANY_REQUESTS(429),

    UNKNOWN_CONNECTION(422),
    UNKNOWN_DATABASE(422),
    UNKNOWN_TABLE(422),
    UNKNOWN_COLUMN(422),
    INVALID_PARTITION(422),
    INVALID_SQL(400),
    KEY_NOT_UNIQUE(422),
    JOB_PAUSED(409),

    SOURCE_UNREACHABLE(422),
    SOURCE_ACCESS_DENIED(422),
    SOURCE_ERROR(502),
    BINLOG_DISABLED(422),
    BINLOG_SETTINGS(422),
    BINLOG_PURGED(409),
    UNSUPPORTED_TYPE(422),
    CHANGE_NOT_REPLICABLE(409),

    TABLE_NOT_OWNED(409),

    BAD_RECORD(422),

    /** An S3 object cannot be read at all, or lacks a column. */
    BAD_OBJECT(422),

    /** A source no longer has the place that a load would go on from. */
    POSITION_LOST(409),
    /** A table changed under a commit, which was not applied. */
    COMMIT_CONFLICT(409),
    /** A newer owner holds the lease, so this one must stop. */
    FENCED(409),
    /** A message of a stream was lost, or its session is gone. The stream starts again from its last commit. */
    STREAM_BROKEN(503),
    /** The member that had a request has stopped, or handed the work over. The request may have taken effect. */
    INSTANCE_GONE(503),
    /** An outside Iceberg catalog, or its store, turns a definition down. */
    CATALOG_UNREACHABLE(422),
    CATALOG_ERROR(502),
    UNSAFE_DESTINATION(422),
    STORAGE_ERROR(502),
    CLICKHOUSE_ERROR(502),
    /** A mail server or webhook did not take an alert. */
    NOT_DELIVERED(502),

    UNAVAILABLE(503),
    TIMED_OUT(504),
    INTERNAL(500);

    private final int httpStatus;

    ErrorCode(int httpStatus) {
        this.httpStatus = httpStatus;
    }

    public int httpStatus() {
        return httpStatus;
    }
}
