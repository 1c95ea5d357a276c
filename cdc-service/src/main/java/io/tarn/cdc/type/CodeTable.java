package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** The code point that a server gives each byte sequence of a character set that is not Unicode. */
final class CodeTable implements Content {
    private static final int NONE = -1;
    private static final int EUC_THREE_BYTE_LEAD = 0x8F;
    private static final int GB18030_SUPPLEMENTARY_START = 189_000;
    private static final String BYTES = """
            WITH RECURSIVE nibbles(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM nibbles WHERE n < 15),
            bytes(b) AS (SELECT 16 * high.n + low.n FROM nibbles high, nibbles low),
            leads(b) AS (SELECT b FROM bytes WHERE b > 128),
            digits(b) AS (SELECT 48 + n FROM nibbles WHERE n < 10)
            """;

    /** By the number of bytes less one, the sequences to try. */
    private static final List<String> CANDIDATES = List.of(
            "SELECT CHAR(b) AS code FROM bytes",
            "SELECT CHAR(x.b, y.b) FROM leads x, bytes y",
            "SELECT CHAR(143, x.b, y.b) FROM leads x, leads y",
            "SELECT CHAR(w.b, x.b, y.b, z.b) FROM leads w, digits x, leads y, digits z WHERE w.b < 133 AND y.b < 255");

    private final int maxWidth;
    private final int[] singles = filled(1 << 8, '?');
    private final int[] pairs;
    private final int[] longer;
    private boolean extendsAscii;

    private CodeTable(int maxWidth) {
        this.maxWidth = maxWidth;
        pairs = filled(maxWidth > 1 ? 1 << 16 : 0, NONE);
        longer = filled(maxWidth > 2 ? 1 << 16 : 0, '?');
    }

    static CodeTable learn(Collation collation, Queries queries) {
        var table = new CodeTable(collation.maxBytesPerCharacter());
        for (var row : queries.rows(table.query(collation.characterSet()))) {
            var converted = new String(HexFormat.of().parseHex(requireNonNull(row.get(1))), UTF_8);
            table.put(
                    HexFormat.of().parseHex(requireNonNull(row.get(0))),
                    converted.isEmpty() ? '?' : converted.codePointAt(0));
        }
        table.extendsAscii = IntStream.range(0, 0x80).allMatch(code -> table.singles[code] == code);
        return table;
    }

    private String query(String characterSet) {
        var candidates = IntStream.rangeClosed(1, maxWidth)
                .filter(width -> width <= 2 || width == maxWidth)
                .mapToObj(width -> CANDIDATES.get(width - 1))
                .collect(joining(" UNION ALL "));
        var text = "CONVERT(code USING `" + characterSet.replace("`", "``") + "`)";
        return BYTES + "SELECT HEX(code), HEX(CONVERT(" + text + " USING utf8mb4)) FROM (" + candidates + ") candidates"
                + " WHERE CHAR_LENGTH(" + text + ") = 1 AND HEX(" + text + ") = HEX(code)";
    }

    private void put(byte[] code, int point) {
        switch (code.length) {
            case 1 -> singles[code[0] & 0xFF] = point;
            case 2 -> pairs[pairAt(code, 0)] = point;
            case 3 -> longer[pairAt(code, 1)] = point;
            default -> longer[gb18030At(code, 0)] = point;
        }
    }

    @Override
    public void append(byte[] bytes, int start, int length, Vector out) {
        var text = (BytesVector) out;
        int end = start + length;
        int at = start;
        while (at < end) {
            int plain = at;
            while (extendsAscii && at < end && bytes[at] >= 0) {
                at++;
            }
            text.extend(bytes, plain, at - plain);
            if (at < end) {
                at += convertCharacter(bytes, at, end - at, text);
            }
        }
        text.endValue();
    }

    /** Returns how many bytes it took. */
    private int convertCharacter(byte[] bytes, int at, int available, BytesVector out) {
        if (maxWidth == 4 && available >= 4 && bytes[at + 1] >= '0' && bytes[at + 1] <= '9') {
            Unicode.encode(gb18030Point(gb18030At(bytes, at)), out);
            return 4;
        }
        if (maxWidth == 3 && available >= 3 && (bytes[at] & 0xFF) == EUC_THREE_BYTE_LEAD) {
            Unicode.encode(longer[pairAt(bytes, at + 1)], out);
            return 3;
        }
        if (maxWidth > 1 && available >= 2 && pairs[pairAt(bytes, at)] != NONE) {
            Unicode.encode(pairs[pairAt(bytes, at)], out);
            return 2;
        }
        Unicode.encode(singles[bytes[at] & 0xFF], out);
        return 1;
    }

    /** GB 18030 lists the million supplementary code points in order, so they need no table. */
    private int gb18030Point(int index) {
        if (index >= 0 && index < longer.length) {
            return longer[index];
        }
        int point = index - GB18030_SUPPLEMENTARY_START + Character.MIN_SUPPLEMENTARY_CODE_POINT;
        return Character.isSupplementaryCodePoint(point) ? point : '?';
    }

    private static int gb18030At(byte[] bytes, int at) {
        int high = ((bytes[at] & 0xFF) - 0x81) * 10 + bytes[at + 1] - '0';
        return (high * 126 + (bytes[at + 2] & 0xFF) - 0x81) * 10 + bytes[at + 3] - '0';
    }

    private static int pairAt(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF);
    }

    private static int[] filled(int length, int value) {
        var array = new int[length];
        Arrays.fill(array, value);
        return array;
    }
}
