package io.tarn.cdc.source;

import io.tarn.cdc.type.ByteCursor;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Cuts MySQL's byte stream into packets, in place in one buffer. A read that times out can be tried again. */
final class Packets {
    /** An update's event holds the row twice, and it is copied a few times on its way, all in a heap of 1 GiB. */
    static final int LARGEST = 256 << 20;

    private static final int HEADER = 4;
    private static final int CONTINUED = 0xFF_FFFF;
    private static final int USUAL_BUFFER = 256 << 10;

    private final InputStream in;
    private byte[] buffer = new byte[USUAL_BUFFER];
    private int start;
    private int end;

    Packets(InputStream in) {
        this.in = in;
    }

    /** Points the cursor at the next payload, which is valid until the next call. */
    void next(ByteCursor payload) throws IOException {
        int framed = 0;
        int length;
        do {
            fill(framed + HEADER);
            length = lengthAt(start + framed);
            framed += HEADER + length;
            fill(framed);
        } while (length == CONTINUED);
        int from = start + HEADER;
        start += framed;
        payload.reset(buffer, from, framed == HEADER + length ? start : closeGaps(from + CONTINUED));
    }

    /** Moves the later parts of a long packet over their headers, and returns its end. */
    private int closeGaps(int endOfFirstPart) {
        int to = endOfFirstPart;
        for (int header = endOfFirstPart; header < start; ) {
            int length = lengthAt(header);
            System.arraycopy(buffer, header + HEADER, buffer, to, length);
            to += length;
            header += HEADER + length;
        }
        return to;
    }

    private int lengthAt(int at) {
        return (buffer[at] & 0xFF) | (buffer[at + 1] & 0xFF) << 8 | (buffer[at + 2] & 0xFF) << 16;
    }

    private void fill(int wanted) throws IOException {
        if (end - start >= wanted) {
            return;
        }
        if (wanted > LARGEST) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "MySQL sent a row of over %d MiB. Exclude its table or its largest column."
                            .formatted(LARGEST >> 20));
        }
        int size = wanted <= USUAL_BUFFER ? USUAL_BUFFER : Math.max(buffer.length, wanted + USUAL_BUFFER);
        var room = size == buffer.length ? buffer : new byte[size];
        System.arraycopy(buffer, start, room, 0, end - start);
        buffer = room;
        end -= start;
        start = 0;
        while (end < wanted) {
            int read = in.read(buffer, end, buffer.length - end);
            if (read < 0) {
                throw new EOFException("the server closed the connection");
            }
            end += read;
        }
    }
}
