package io.tarn.query.sql;

import static java.util.Objects.requireNonNull;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.SqlEndpoints.Part;
import io.tarn.common.query.UsedSnapshot;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands a result from the thread that writes it to the caller that pulls it, one part at a time. */
final class Cursor extends OutputStream {
    private static final int PART_BYTES = 256 << 10;
    private static final Duration LONGEST_STALL = Duration.ofMinutes(2);

    private final SynchronousQueue<Promise<Part>> requests = new SynchronousQueue<>();
    private @Nullable Promise<Part> asked;
    private Buffer part = Buffer.buffer();
    private List<UsedSnapshot> snapshots = List.of();
    private List<String> warnings = List.of();

    /** @param first gets the first part */
    Cursor(Promise<Part> first) {
        asked = first;
    }

    /** Before the first byte. */
    void describe(Queries.Answer answer) {
        snapshots = answer.snapshots();
        warnings = answer.warnings();
    }

    Part next() {
        var next = Promise.<Part>promise();
        try {
            if (requests.offer(next, LONGEST_STALL.toSeconds(), TimeUnit.SECONDS)) {
                return next.future().await();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw gone();
    }

    static TarnException gone() {
        return new TarnException(
                ErrorCode.TIMED_OUT, "the query was cancelled, since its client left or stopped reading.");
    }

    @Override
    public void write(int value) {
        part.appendByte((byte) value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        part.appendBytes(bytes, offset, length);
        if (part.length() >= PART_BYTES) {
            hand(false);
            part = Buffer.buffer(PART_BYTES);
            try {
                asked = requests.poll(LONGEST_STALL.toSeconds(), TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
            if (asked == null) {
                throw gone();
            }
        }
    }

    void finish() {
        hand(true);
    }

    void fail(Throwable failure) {
        if (asked != null) {
            asked.fail(failure);
        }
    }

    private void hand(boolean last) {
        requireNonNull(asked).complete(new Part(part, last, snapshots, warnings));
        asked = null;
    }
}
