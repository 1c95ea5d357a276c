package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;

/** The character sets that hold code points in units of two or four bytes. */
enum Unicode implements Content {
    UCS2,
    UTF16,
    UTF16LE,
    UTF32;

    private static final int REPLACEMENT = 0xFFFD;

    @Override
    public void append(byte[] bytes, int start, int length, Vector out) {
        var text = (BytesVector) out;
        var in = new ByteCursor(bytes, start, start + length);
        while (in.remaining() > 0) {
            int point = readUnit(in);
            if ((this == UTF16 || this == UTF16LE) && Character.isHighSurrogate((char) point)) {
                point = Character.toCodePoint((char) point, (char) readUnit(in));
            }
            encode(point, text);
        }
        text.endValue();
    }

    private int readUnit(ByteCursor in) {
        return this == UTF16LE ? in.u16() : (int) in.bigEndian(this == UTF32 ? 4 : 2);
    }

    /** Writes UTF-8. That has no form for half a surrogate pair, which ucs2 and utf32 let through. */
    static void encode(int point, BytesVector out) {
        if (point < 0x80) {
            out.extend(point);
            return;
        }
        int valid = point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE ? REPLACEMENT : point;
        int following = valid < 0x800 ? 1 : valid < 0x10000 ? 2 : 3;
        out.extend((0xFF80 >> following) | (valid >> (6 * following)));
        for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
            out.extend(0x80 | ((valid >> shift) & 0x3F));
        }
    }
}
