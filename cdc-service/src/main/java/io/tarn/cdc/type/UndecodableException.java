package io.tarn.cdc.type;

/** The log contradicts the table's definition, or holds a value that cannot be read with certainty. */
public final class UndecodableException extends RuntimeException {
    /** The reason is shown to users, so it never quotes a value. */
    public UndecodableException(String reason) {
        super(reason);
    }
}
