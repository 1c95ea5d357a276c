package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;

/** Prints MySQL's binary JSON as the server prints it. */
final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;

    /** Above the server's own limit of 100. */
    private static final int MAX_DEPTH = 200;

    private final ByteCursor in;
    private final JsonPrinter out;

    private BinaryJson(ByteCursor in, JsonPrinter out) {
        this.in = in;
        this.out = out;
    }

    /** Appends one value. An empty document, which a NOT NULL column starts with, reads as JSON's null. */
    static void print(ByteCursor document, BytesVector text) {
        var out = new JsonPrinter(text);
        if (document.remaining() == 0) {
            out.plain("null");
        } else {
            new BinaryJson(document, out).value(document.u8(), 0);
        }
        text.endValue();
    }

    static String text(ByteCursor document) {
        var text = new BytesVector(1);
        print(document, text);
        return text.text(0);
    }

    private void value(int type, int depth) {
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT -> container(true, type == LARGE_OBJECT ? 4 : 2, depth);
            case SMALL_ARRAY, LARGE_ARRAY -> container(false, type == LARGE_ARRAY ? 4 : 2, depth);
            case LITERAL -> out.plain(literal(in.u8()));
            case INT16 -> out.integer((short) in.u16());
            case UINT16 -> out.integer(in.u16());
            case INT32 -> out.integer(in.i32());
            case UINT32 -> out.integer(in.u32());
            case INT64 -> out.integer(in.i64());
            case UINT64 -> out.plain(Long.toUnsignedString(in.i64()));
            case DOUBLE -> out.floating(Double.longBitsToDouble(in.i64()));
            case STRING -> string(variableLength());
            case OPAQUE -> out.opaque(in.u8(), in.slice(variableLength()));
            default -> throw malformed();
        }
    }

    /** Keys and values are found by their offsets, since an edit in place leaves gaps between them. */
    private void container(boolean object, int width, int depth) {
        int start = in.position();
        long count = in.unsigned(width);
        if (depth > MAX_DEPTH || count > in.remaining()) {
            throw malformed();
        }
        int keys = start + 2 * width;
        int values = keys + (object ? (int) count * (width + 2) : 0);
        out.plain(object ? "{" : "[");
        for (int index = 0; index < count; index++) {
            if (index > 0) {
                out.plain(", ");
            }
            if (object) {
                in.position(keys + index * (width + 2));
                long offset = in.unsigned(width);
                int length = in.u16();
                seek(start, offset);
                string(length);
                out.plain(": ");
            }
            in.position(values + index * (width + 1));
            int type = in.u8();
            if (type < LITERAL || type > (width == 4 ? UINT32 : UINT16)) {
                seek(start, in.unsigned(width));
            }
            value(type, depth + 1);
        }
        out.plain(object ? "}" : "]");
    }

    private void seek(int start, long offset) {
        in.position(start);
        in.skip((int) offset);
    }

    private void string(int length) {
        out.string(in.bytes(), in.take(length), length);
    }

    private int variableLength() {
        int length = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int part = in.u8();
            length |= (part & 0x7F) << shift;
            if (part < 0x80) {
                return length;
            }
        }
        throw malformed();
    }

    private static String literal(int code) {
        return switch (code) {
            case 0 -> "null";
            case 1 -> "true";
            case 2 -> "false";
            default -> throw malformed();
        };
    }

    private static UndecodableException malformed() {
        return new UndecodableException("a JSON value is not in MySQL's binary form");
    }
}
