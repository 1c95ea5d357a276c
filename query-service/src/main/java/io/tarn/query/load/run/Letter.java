package io.tarn.query.load.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.load.Preview;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.load.text.Layout;
import java.util.HexFormat;

/**
 * A bad record.
 *
 * @param record its bytes, one to a character, since they need not be UTF-8
 */
record Letter(String origin, String reason, String record, Layout layout) {
    private static final int SHOWN_BYTES = 2_000;

    static Letter of(String origin, String reason, Layout layout, byte[] bytes, int from, int to) {
        return new Letter(origin, reason, new String(bytes, from, to - from, ISO_8859_1), layout);
    }

    static Letter fromHex(String origin, String reason, Layout layout, String hex) {
        return new Letter(origin, reason, new String(HexFormat.of().parseHex(hex), ISO_8859_1), layout);
    }

    byte[] bytes() {
        return record.getBytes(ISO_8859_1);
    }

    Preview.BadRecord shown() {
        return new Preview.BadRecord(
                origin, reason, new String(bytes(), 0, Math.min(record.length(), SHOWN_BYTES), UTF_8));
    }

    TarnException asProblem() {
        return new TarnException(
                ErrorCode.BAD_RECORD,
                "%s: %s. Mend the record or the load, or set 'on_error: dead_letter'. The record: %.300s"
                        .formatted(origin, reason.replaceFirst("\\.$", ""), shown().record()));
    }
}
