package io.tarn.common.stream;

/** What a row of a batch does to its table. Keys compare by their bytes. */
public enum Operation {
    /** Adds the row, even if its key is there already. */
    INSERT,
    /** Removes one row with this key, if there is one, and adds the row. */
    UPSERT,
    /** Removes one row with this key, if there is one. Only the key's columns count. */
    DELETE
}
