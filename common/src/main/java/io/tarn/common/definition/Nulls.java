package io.tarn.common.definition;

/** What becomes of a null in a table that Tarn creates in ClickHouse. */
public enum Nulls {
    /** It stays, in a Nullable column. */
    KEEP,
    /** It reads as its type's zero value. */
    DEFAULTS
}
