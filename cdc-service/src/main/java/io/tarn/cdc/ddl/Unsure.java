package io.tarn.cdc.ddl;

/** A statement's effect on a table cannot be followed with certainty. */
final class Unsure extends RuntimeException {
    /** The reason is shown to users, so it never quotes a literal. */
    Unsure(String reason) {
        super(reason, null, false, false);
    }
}
