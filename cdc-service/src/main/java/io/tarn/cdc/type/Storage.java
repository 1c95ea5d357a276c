package io.tarn.cdc.type;

import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * How a string of bytes or characters is kept.
 *
 * @param length the most characters it holds; for a large one, bytes
 */
record Storage(Layout layout, long length) {
    private static final int MAX_PREFIX_WIDTH = 4;
    private static final int WITHOUT_ZLIB_WRAPPER = 8;

    enum Layout {
        /** CHAR and BINARY. */
        FIXED,
        /** VARCHAR and VARBINARY. */
        VARYING,
        /** TEXT and BLOB. */
        LARGE
    }

    static Storage large(int prefixWidth) {
        return new Storage(Layout.LARGE, (1L << (prefixWidth * Byte.SIZE)) - 1);
    }

    static Storage largeHolding(long bytes) {
        return large(Math.min(MAX_PREFIX_WIDTH, widthOf(bytes)));
    }

    private static int widthOf(long value) {
        return Math.max(1, Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(value), Byte.SIZE));
    }

    long maxBytes(int bytesPerCharacter) {
        return layout == Layout.LARGE ? length : length * bytesPerCharacter;
    }

    BinlogReader binlogReader(LoggedType logged, MysqlType declared, int bytesPerCharacter, Content content) {
        boolean compressed =
                logged.code() == LoggedType.COMPRESSED_BLOB || logged.code() == LoggedType.COMPRESSED_VARCHAR;
        long bytes = maxBytes(bytesPerCharacter) + (compressed && layout == Layout.VARYING ? 1 : 0);
        switch (layout) {
            case FIXED -> logged.expect(LoggedType.STRING, (int) bytes, declared);
            case VARYING ->
                logged.expect(compressed ? LoggedType.COMPRESSED_VARCHAR : LoggedType.VARCHAR, (int) bytes, declared);
            case LARGE ->
                logged.expect(compressed ? LoggedType.COMPRESSED_BLOB : LoggedType.BLOB, widthOf(bytes), declared);
        }
        return (compressed ? inflating(content) : content).inBinlog(widthOf(bytes));
    }

    /** MariaDB's COMPRESSED columns start with a byte that says how, if at all, and the width of the full length. */
    private static Content inflating(Content content) {
        return (bytes, start, length, out) -> {
            var in = new ByteCursor(bytes, start, start + length);
            int header = length == 0 ? 0 : in.u8();
            if (header == 0) {
                content.append(bytes, in.position(), in.remaining(), out);
                return;
            }
            var plain = new byte[(int) in.bigEndian(header & 7)];
            try (var inflater = new Inflater((header & WITHOUT_ZLIB_WRAPPER) != 0)) {
                inflater.setInput(bytes, in.position(), in.remaining());
                if (inflater.inflate(plain) != plain.length) {
                    throw new UndecodableException("a compressed value is shorter than it claims");
                }
            } catch (DataFormatException e) {
                throw new UndecodableException("a compressed value cannot be inflated: " + e.getMessage());
            }
            content.append(plain, 0, plain.length, out);
        };
    }

    String declared(String shortName, String largeName) {
        return switch (layout) {
            case FIXED -> shortName + "(" + length + ")";
            case VARYING -> "var" + shortName + "(" + length + ")";
            case LARGE -> List.of("tiny", "", "medium", "long").get(widthOf(length) - 1) + largeName;
        };
    }
}
