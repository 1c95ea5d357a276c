package io.tarn.cdc.type;

import org.jspecify.annotations.Nullable;

/**
 * A column's type as a table map gives it.
 *
 * @param unsigned null if the table map does not say
 */
public record LoggedType(int code, int metadata, @Nullable Boolean unsigned) {
    static final int TINY = 1;
    static final int SHORT = 2;
    static final int LONG = 3;
    static final int FLOAT = 4;
    static final int DOUBLE = 5;
    static final int OLD_TIMESTAMP = 7;
    static final int LONGLONG = 8;
    static final int INT24 = 9;
    static final int DATE = 10;
    static final int OLD_TIME = 11;
    static final int OLD_DATETIME = 12;
    static final int YEAR = 13;
    static final int VARCHAR = 15;
    static final int BIT = 16;
    static final int TIMESTAMP = 17;
    static final int DATETIME = 18;
    static final int TIME = 19;
    static final int COMPRESSED_BLOB = 140;
    static final int COMPRESSED_VARCHAR = 141;
    static final int VECTOR = 242;
    public static final int JSON = 245;
    static final int DECIMAL = 246;
    static final int ENUM = 247;
    static final int SET = 248;
    static final int BLOB = 252;
    static final int STRING = 254;
    static final int GEOMETRY = 255;

    private static final int LENGTH_BITS_IN_TYPE = 0x30;

    /** Moves the cursor past this column's part of the metadata block. */
    public static LoggedType read(int code, ByteCursor metadataBlock) {
        return switch (code) {
            case FLOAT, DOUBLE, TIMESTAMP, DATETIME, TIME, BLOB, COMPRESSED_BLOB, VECTOR, JSON, GEOMETRY ->
                new LoggedType(code, metadataBlock.u8(), null);
            case VARCHAR, COMPRESSED_VARCHAR, BIT, DECIMAL -> new LoggedType(code, metadataBlock.u16(), null);
            case STRING, ENUM, SET -> readString(metadataBlock);
            default -> new LoggedType(code, 0, null);
        };
    }

    /** CHAR, ENUM and SET share a code. The real one follows, and lends two of its bits to a length above 255. */
    private static LoggedType readString(ByteCursor metadataBlock) {
        int realCode = metadataBlock.u8();
        int length = metadataBlock.u8() | (~realCode & LENGTH_BITS_IN_TYPE) << 4;
        return new LoggedType(realCode | LENGTH_BITS_IN_TYPE, length, null);
    }

    /** Whether the column has a bit in the table map's signedness field. Both kinds of server give YEAR one. */
    public boolean hasSignedness() {
        return switch (code) {
            case TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, DECIMAL, YEAR -> true;
            default -> false;
        };
    }

    public LoggedType withUnsigned(boolean unsigned) {
        return new LoggedType(code, metadata, unsigned);
    }

    void expect(int expectedCode, int expectedMetadata, MysqlType declared) {
        if (code != expectedCode || metadata != expectedMetadata) {
            throw contradicts(declared);
        }
    }

    UndecodableException contradicts(MysqlType declared) {
        return new UndecodableException("a column declared as %s is logged as type %d(%d)%s"
                .formatted(declared, code, metadata, Boolean.TRUE.equals(unsigned) ? " unsigned" : ""));
    }
}
