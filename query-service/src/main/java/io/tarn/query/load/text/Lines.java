package io.tarn.query.load.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;

/** Cuts a stream of UTF-8 into records: at line ends, except within the quotes of CSV. */
final class Lines {
    private static final int LONGEST_RECORD_MIB = 32;
    private static final int FIRST_BUFFER = 16 << 10;
    private static final int USUAL_BUFFER = 128 << 10;

    private final InputStream in;
    private byte[] bytes = new byte[FIRST_BUFFER];

    /** The same bytes, because only a string is searched with vector instructions. */
    private String searchable = "";

    private boolean exhausted;
    private char lineEnd = '\n';
    private int from;
    private int to;
    private int next;
    private int nextQuote = -1;
    private long number;
    private long nextNumber = 1;
    private int linesInRecord;

    Lines(InputStream in) throws IOException {
        this.in = in;
        fill();
    }

    byte[] bytes() {
        return bytes;
    }

    int from() {
        return from;
    }

    /** Before the line end. */
    int to() {
        return to;
    }

    /** Of the line that the record starts on. */
    long number() {
        return number;
    }

    /** Moves to the next record, and tells whether there is one. */
    boolean advance(Layout layout) throws IOException {
        int end;
        while ((end = endOfRecord(layout)) < 0) {
            if (!exhausted) {
                fill();
            } else if (next < searchable.length()) {
                throw new IOException("a quote on line %d is never closed".formatted(nextNumber));
            } else {
                return false;
            }
        }
        from = next;
        to = end;
        while (to > from && bytes[to - 1] == '\r') {
            to--;
        }
        next = end + 1;
        number = nextNumber;
        nextNumber += linesInRecord;
        return true;
    }

    /** Lets the current record be cut again, by another layout. */
    void stepBack() {
        next = from;
        nextNumber = number;
        nextQuote = -1;
    }

    private int endOfRecord(Layout layout) {
        linesInRecord = 1;
        int end = searchable.indexOf(lineEnd, next);
        if (layout.syntax() != Layout.Syntax.CSV || end < 0) {
            return end;
        }
        int quote = nextQuote < next ? quoteFrom(next) : nextQuote;
        for (int closing = -2; quote < end; quote = quoteFrom(Math.max(quote, closing) + 1)) {
            if (quote == closing + 1 || startsField(quote, layout)) {
                closing = quoteFrom(quote + 1);
                for (; end >= 0 && end < closing; linesInRecord++) {
                    end = searchable.indexOf(lineEnd, end + 1);
                }
                if (end < 0) {
                    return end;
                }
            }
        }
        nextQuote = quote;
        return end;
    }

    private int quoteFrom(int start) {
        int quote = searchable.indexOf('"', start);
        return quote < 0 ? searchable.length() : quote;
    }

    private boolean startsField(int quote, Layout layout) {
        int start = quote;
        while (layout.padded() && start > next && bytes[start - 1] == ' ') {
            start--;
        }
        return start == next || bytes[start - 1] == layout.delimiter();
    }

    private void fill() throws IOException {
        boolean first = searchable.isEmpty();
        int kept = searchable.length() - next;
        if (kept >= LONGEST_RECORD_MIB << 20) {
            throw new IOException("the record on line %d is longer than %d MiB, or has a quote that is never closed"
                    .formatted(nextNumber, LONGEST_RECORD_MIB));
        }
        var old = bytes;
        if (!first && bytes.length < Math.max(USUAL_BUFFER, 2 * kept)) {
            bytes = new byte[Math.max(USUAL_BUFFER, 2 * kept)];
        }
        System.arraycopy(old, next, bytes, 0, kept);
        int length = kept + in.readNBytes(bytes, kept, bytes.length - kept);
        exhausted = length < bytes.length;
        searchable = new String(bytes, 0, length, ISO_8859_1);
        if (first && searchable.indexOf('\n') < 0 && searchable.indexOf('\r', 0, Math.max(0, length - 1)) >= 0) {
            lineEnd = '\r';
        }
        if (exhausted && length > 0 && bytes[length - 1] != lineEnd) {
            bytes[length] = (byte) lineEnd;
            searchable += lineEnd;
        }
        next = 0;
        nextQuote = -1;
    }
}
