package io.tarn.common.bus;

/** A request or reply without content. */
public enum Nothing {
    NOTHING
}
