package io.tarn.common.wire;

/** What the next value of a message is. Tags past these stand for the {@link Leaves}. */
final class Tag {
    static final int NULL = 0;
    static final int SHAPE = 1;
    static final int LIST = 2;
    static final int SET = 3;
    static final int MAP = 4;

    /** In a collection: the element before, so many more times. */
    static final int AGAIN = 5;

    static final int FIRST_LEAF = 6;

    private Tag() {}
}
