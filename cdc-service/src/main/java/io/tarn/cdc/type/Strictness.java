package io.tarn.cdc.type;

/** What makes an ALTER fail, where a laxer one would change values without a trace. */
public enum Strictness {
    LAX,
    /** Values that do not fit. */
    STRICT,
    /** Also dates with a zero month or day. */
    STRICT_WITH_DATES;

    public boolean refusesMisfits() {
        return this != LAX;
    }
}
