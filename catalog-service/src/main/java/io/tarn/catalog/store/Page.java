package io.tarn.catalog.store;

/** A part of a listing in order of name: at most {@code size} entries that come after {@code after}. */
public record Page(String after, long size) {
    public static final Page ALL = new Page("", Long.MAX_VALUE);
}
