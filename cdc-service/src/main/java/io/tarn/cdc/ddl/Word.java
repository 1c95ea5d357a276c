package io.tarn.cdc.ddl;

import java.util.stream.Stream;

/** @param text without its quotes and escapes */
record Word(Kind kind, String text) {
    static final Word END = new Word(Kind.END, "");

    enum Kind {
        /** A keyword, a number, or a name without quotes. */
        BARE,
        NAME,
        STRING,
        /** Written as {@code x'..'} or {@code b'..'}. */
        BYTES,
        SYMBOL,
        END
    }

    boolean is(String... keywords) {
        return (kind == Kind.BARE || kind == Kind.SYMBOL) && Stream.of(keywords).anyMatch(text::equalsIgnoreCase);
    }

    boolean mayBeName() {
        return kind == Kind.NAME
                || (kind == Kind.BARE && !Words.NUMBER.matcher(text).matches());
    }
}
