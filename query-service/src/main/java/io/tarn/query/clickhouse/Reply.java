package io.tarn.query.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * The body of ClickHouse's answer. A query that fails midway ends the body with its error, so the last bytes are held
 * back until they are known to be data, and the error is thrown as a {@link TarnException}.
 */
public final class Reply extends InputStream {
    /** ClickHouse keeps the error with its frame within 16 KiB. */
    private static final int HELD_BACK = 17 << 10;

    private final HttpURLConnection http;
    private final InputStream body;
    private final Failures failures;
    private byte[] buffer = new byte[HELD_BACK + 1024];
    private int start;
    private int end;
    private boolean ended;

    Reply(HttpURLConnection http, Failures failures) throws IOException {
        this.http = http;
        this.failures = failures;
        body = http.getInputStream();
    }

    public @Nullable String format() {
        return http.getHeaderField("X-ClickHouse-Format");
    }

    /** How many rows an INSERT ... SELECT has read. */
    public long readRows() {
        return summary("read_rows");
    }

    public long writtenRows() {
        return summary("written_rows");
    }

    private long summary(String figure) {
        var summary = requireNonNullElse(http.getHeaderField("X-ClickHouse-Summary"), "{}");
        return Json.read(summary, JsonNode.class).path(figure).asLong();
    }

    @Override
    public int read() {
        var one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        while (!ended && end - start <= HELD_BACK) {
            fill();
        }
        int count = Math.min(length, end - start - (ended ? 0 : HELD_BACK));
        System.arraycopy(buffer, start, target, offset, count);
        start += count;
        return count == 0 && length > 0 ? -1 : count;
    }

    /** Before the end, this breaks the connection, which cancels the query. */
    @Override
    public void close() {
        if (!ended) {
            http.disconnect();
        }
    }

    private void fill() {
        if (end == buffer.length) {
            var roomy = buffer.length < 8 * HELD_BACK ? new byte[16 * HELD_BACK] : buffer;
            System.arraycopy(buffer, start, roomy, 0, end - start);
            buffer = roomy;
            end -= start;
            start = 0;
        }
        try {
            int count = body.read(buffer, end, buffer.length - end);
            if (count >= 0) {
                end += count;
                return;
            }
            body.close();
        } catch (IOException e) {
            throwTrailingError();
            throw new TarnException(
                    ErrorCode.CLICKHOUSE_ERROR, "ClickHouse broke off its answer (%s). Try again.".formatted(e), e);
        }
        throwTrailingError();
        ended = true;
    }

    private void throwTrailingError() {
        var tag = http.getHeaderField("X-ClickHouse-Exception-Tag");
        var tail = new String(buffer, start, end - start, UTF_8);
        var opening = "__exception__\r\n" + tag + "\r\n";
        int at = tail.lastIndexOf(opening);
        if (at >= 0) {
            throw failures.of(
                    tail.substring(at + opening.length()).replaceFirst("\\s*\\d+ \\w+\r\n__exception__\r\n$", ""));
        }
    }
}
