package io.tarn.query.load.text;

/** Takes records in order, as UTF-8. It must copy what it keeps. */
public interface RecordSink {
    /** For a record whose place says it all. */
    long UNNUMBERED = -1;

    /** @param place where the next records are from, up to their number, such as {@code s3://raw/a.csv, line } */
    void open(String place, Layout layout);

    /** @param number the line or offset */
    void accept(long number, byte[] bytes, int from, int to);

    /** Whether the reader may stop. */
    default boolean hasEnough() {
        return false;
    }

    static String origin(String place, long number) {
        return number == UNNUMBERED ? place : place + number;
    }
}
