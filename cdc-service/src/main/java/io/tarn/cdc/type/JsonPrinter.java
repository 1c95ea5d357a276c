package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.batch.BytesVector;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Base64;
import java.util.HexFormat;

/** Writes JSON's scalars as MySQL does. */
record JsonPrinter(BytesVector out) {
    private static final int MAX_PLAIN_DIGITS = 15;
    private static final int PACKED_FRACTION_BITS = 24;
    private static final int PACKED_CLOCK_BITS = 17;
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

    void plain(String ascii) {
        for (int index = 0; index < ascii.length(); index++) {
            out.extend(ascii.charAt(index));
        }
    }

    void integer(long value) {
        plain(Long.toString(value));
    }

    void string(String text) {
        var bytes = text.getBytes(UTF_8);
        string(bytes, 0, bytes.length);
    }

    void string(byte[] bytes, int start, int length) {
        out.extend('"');
        int unwritten = start;
        for (int at = start; at < start + length; at++) {
            byte next = bytes[at];
            if ((next >= 0 && next < ' ') || next == '"' || next == '\\') {
                out.extend(bytes, unwritten, at - unwritten);
                plain(escaped(next));
                unwritten = at + 1;
            }
        }
        out.extend(bytes, unwritten, start + length - unwritten);
        out.extend('"');
    }

    private static String escaped(byte character) {
        return switch (character) {
            case '"' -> "\\\"";
            case '\\' -> "\\\\";
            case '\b' -> "\\b";
            case '\f' -> "\\f";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u00" + HexFormat.of().toHexDigits(character);
        };
    }

    /** The fewest digits that identify the number. It has an exponent only if it would need 15 zeros or 16 whole digits. */
    void floating(double value) {
        double magnitude = Math.abs(value);
        if (magnitude == 0 || (magnitude >= 1e-3 && magnitude < 1e7)) {
            plain(Double.toString(value));
            return;
        }
        var shortest = shortest(magnitude);
        var digits = shortest.unscaledValue().toString();
        int point = digits.length() - shortest.scale();
        plain(value < 0 ? "-" : "");
        if (point <= -MAX_PLAIN_DIGITS || (point > MAX_PLAIN_DIGITS && digits.length() <= point)) {
            plain(digits.charAt(0) + (digits.length() > 1 ? "." : "") + digits.substring(1) + "e" + (point - 1));
        } else {
            plain(shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0"));
        }
    }

    /** Java prints at least two digits, as in 4.9E-324, where one is enough. */
    private static BigDecimal shortest(double value) {
        var printed = BigDecimal.valueOf(value);
        var oneDigit = printed.round(new MathContext(1));
        return (oneDigit.doubleValue() == value ? oneDigit : printed).stripTrailingZeros();
    }

    /** A value of one of MySQL's own types. */
    void opaque(int type, ByteCursor value) {
        switch (type) {
            case LoggedType.DECIMAL ->
                plain(new PackedDecimal(value.u8(), value.u8()).read(value).toPlainString());
            case LoggedType.DATE, LoggedType.OLD_TIME, LoggedType.OLD_DATETIME, LoggedType.OLD_TIMESTAMP ->
                string(temporal(type, value.i64()));
            default -> string("base64:type" + type + ":" + BASE64.encodeToString(value.copy(value.remaining())));
        }
    }

    private static String temporal(int type, long packed) {
        long whole = Math.abs(packed) >> PACKED_FRACTION_BITS;
        long micros = Math.abs(packed) & ((1 << PACKED_FRACTION_BITS) - 1);
        if (type == LoggedType.OLD_TIME) {
            return Clock.text(Long.signum(packed) * (Clock.ofBits(whole) + micros), Clock.MAX_FRACTION);
        }
        var date = Dates.text((int) (whole >> PACKED_CLOCK_BITS));
        long time = Clock.ofBits(whole & ((1 << PACKED_CLOCK_BITS) - 1)) + micros;
        return type == LoggedType.DATE ? date : date + " " + Clock.text(time, Clock.MAX_FRACTION);
    }
}
